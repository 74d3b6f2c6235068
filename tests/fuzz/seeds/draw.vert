#version 460
#extension GL_EXT_device_group : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_ballot : require
layout(binding = 0) uniform Scene { mat4 transforms[2]; int shift; };
layout(location = 0) in vec4 position;
layout(location = 0) flat out int id;

void main() {
  id = gl_BaseVertex + gl_BaseInstance * gl_DrawID / shift + gl_DeviceIndex;
  for (int i = 0; i < shift; ++i) id += int(subgroupBallot(i < gl_InstanceIndex).x);
  gl_Position = transforms[id & 1] * position + transforms[0][1] * float(int16_t(id));
}
