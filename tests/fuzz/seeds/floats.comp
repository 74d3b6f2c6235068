#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 2, local_size_y = 2) in;
layout(constant_id = 1) const double scale = 1.5;
layout(binding = 0) buffer Data { dmat2 m; dvec2 d; f16vec4 h; f16mat2 n; int i; };
shared float16_t halves[4];

void main() {
  precise double sum = d.x * scale + double(h.x);
  d = m * d - vec2(sum);
  halves[gl_LocalInvocationIndex] = float16_t(frexp(d.y, i));
  h = sqrt(h) + f16vec4(n * h.xy, halves[i], dot(h, h));
  if (isnan(sum) || h.y < 1.0hf) i = int(floor(sum)) + int(unpackDouble2x32(sum).x);
}
