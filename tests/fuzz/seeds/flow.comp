#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x_id = 1, local_size_x = 256) in;
layout(binding = 0) buffer Data { uint words[]; };
shared uint staged[gl_WorkGroupSize.x];
uint history[2];

uint advance(inout uint x) {
  if (x == 7) return subgroupMax(x);
  history[x & 1] = x++;
  return atomicAdd(words[0], x);
}

void main() {
  uint x = words[gl_GlobalInvocationID.x];
  for (uint round = 0; round < words[1]; ++round) {
    staged[gl_LocalInvocationIndex] = x;
    barrier();
    do {
      switch (x & 3) {
        case 0: x += advance(x);
        case 1: continue;
        default: x = subgroupAdd(staged[gl_LocalInvocationID.x ^ 1]);
      }
      if (x > 99) break;
    } while (subgroupAny(x < 5));
  }
  if (x == 0) return;
  words[gl_WorkGroupID.x] = x + history[1];
}
