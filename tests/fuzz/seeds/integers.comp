#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_int16 : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 8) in;
layout(constant_id = 2) const int16_t bias = 3s;
layout(binding = 0) buffer Data { u8vec4 bytes; i16vec2 shorts; int64_t wide; u64vec2 pair; float f; };

int64_t scaled(int8_t factor) { return wide * factor / (wide >> 3); }

void main() {
  uint8_t local[3] = {bytes.x, bytes.y, uint8_t(7)};
  shorts = subgroupAdd(shorts * (bias + 1s)) % abs(shorts);
  switch (int(local[bytes.z])) {
    case 1: wide = scaled(int8_t(bytes.w)); break;
    default: pair = mix(pair << 5, ~pair, lessThan(pair, pair.yx));
  }
  bytes = unpack8(pack32(u16vec2(shorts)));
  f = float(pair[bytes.x]) + float(clamp(wide, -1l, int64_t(f)));
}
