#version 460
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
layout(binding = 0) uniform sampler2D pictures[4];
layout(push_constant) uniform Push { uint index; float cutoff; };
layout(location = 0) in vec2 place;
layout(location = 0) out mediump vec4 color;

void main() {
  color = texture(pictures[index], place) + dFdx(place.x);
  if (color.a < cutoff) discard;
  if (gl_HelperInvocation) color = subgroupQuadSwapDiagonal(color);
  if (index % 3 == 1) demote;
  color += subgroupClusteredAdd(color, 4) * cutoff + gl_SampleMaskIn[0] + gl_SubgroupSize;
}
