#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_rotate : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 16, local_size_y = 2) in;
layout(constant_id = 0) const uint bias = 2;
layout(binding = 0) buffer Data { uint u; vec2 f; double d; uvec4 mask; };

void main() {
  uint x = gl_SubgroupInvocationID + gl_SubgroupID * gl_NumSubgroups;
  x = subgroupExclusiveAdd(x) + subgroupClusteredMax(x + bias, 2) + subgroupRotate(x, u);
  f = subgroupInclusiveMin(subgroupShuffleUp(f, 1)) + subgroupQuadBroadcast(f, 1);
  d = subgroupShuffleXor(d, 1);
  if (subgroupElect() || subgroupAllEqual(f)) {
    mask = subgroupBallot(x > 3) & gl_SubgroupLtMask;
  }
  u = subgroupBroadcastFirst(x) + subgroupBallotBitCount(mask) + subgroupBallotFindMSB(mask) +
      uint(subgroupInverseBallot(mask)) + subgroupClusteredRotate(x, 1, 4) + gl_SubgroupSize;
}
