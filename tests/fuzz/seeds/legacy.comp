#version 450
#extension GL_ARB_gpu_shader_int64 : require
#extension GL_ARB_shader_ballot : require
#extension GL_ARB_shader_group_vote : require
layout(local_size_x = 8, local_size_y = 4, local_size_z = 6) in;
layout(binding = 0) buffer Data { uint64_t mask; float f; };
layout(binding = 1, r32ui) uniform uimage2D picture;

void main() {
  mask = ballotARB(anyInvocationARB(f > 0)) & gl_SubGroupGeMaskARB;
  f = readInvocationARB(f, 1) + readFirstInvocationARB(f);
  imageAtomicAdd(picture, ivec2(gl_LocalInvocationID.yz + gl_NumWorkGroups.xy), gl_SubGroupSizeARB);
}
