#version 460
// One pass of a least-significant-digit sort, by one workgroup. A digit has five bits, so that each
// of its 32 values gets a lane.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
const uint WARP = 32, WARPS = 4, DIGIT_BITS = 5;
layout(local_size_x = WARP * WARPS) in;
layout(binding = 0) readonly buffer Unsorted { uint keys[]; };
layout(binding = 1) writeonly buffer Sorted { uint sorted[]; };
layout(push_constant) uniform Pass { uint shift; };

shared uint next_place[WARP];      // By digit.
shared uint counts[WARPS][WARP];   // By warp and digit, for the keys in hand.

uint digit_of(uint key) { return (key >> shift) % WARP; }

uint lanes_with(uint digit) {
  uint lanes = ~0u;
  for (uint bit = 0; bit < DIGIT_BITS; ++bit) {
    const bool is_set = (digit >> bit & 1) != 0;
    const uint ballot = subgroupBallot(is_set).x;
    lanes &= is_set ? ballot : ~ballot;
  }
  return lanes;
}

void main() {
  const uint thread = gl_LocalInvocationIndex;
  const uint warp = thread / WARP;
  const uint lane = thread % WARP;

  if (warp == 0) next_place[lane] = 0;
  barrier();
  for (uint i = thread; i < keys.length(); i += WARP * WARPS) {
    atomicAdd(next_place[digit_of(keys[i])], 1);
  }
  barrier();
  if (warp == 0) next_place[lane] = subgroupExclusiveAdd(next_place[lane]);

  for (uint i = thread; i < keys.length(); i += WARP * WARPS) {
    const uint digit = digit_of(keys[i]);
    const uint peers = lanes_with(digit);
    const uint rank = bitCount(peers & ((1u << lane) - 1));
    counts[warp][lane] = 0;
    barrier();
    if (rank == 0) counts[warp][digit] = bitCount(peers);
    barrier();

    uint place = next_place[digit] + rank;
    for (uint earlier = 0; earlier < warp; ++earlier) place += counts[earlier][digit];
    sorted[min(place, keys.length() - 1)] = keys[i];
    barrier();
    atomicAdd(next_place[lane], counts[warp][lane]);
  }
}
