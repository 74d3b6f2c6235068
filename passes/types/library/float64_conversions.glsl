// Conversions of doubles, and between floats and 64-bit integers. Those to an integer round toward
// zero, and as in SPIR-V their result is undefined if it does not fit.

const int float_bias = 127;
const uint float_infinity = 0x7F800000u;

// Of a number that is not zero, with the leading one at bit 63 and the point at bit 62.
Parts parts_of_integer(uvec2 a) {
  int highest = highest_bit(uvec2(a.x | 1u, a.y));
  return Parts(shift_left(a, uint(63 - highest)), exponent_bias + highest - 1);
}

// a * 2^power, which must be zero or a normal double.
uvec2 scale_exactly(uint a, int power) {
  int highest = findMSB(a | 1u);
  uint leading = shift_left(a, uint(31 - highest));
  uint exponent = exponent_word(exponent_bias + highest + power);
  return uvec2(shift_left(leading, 21u), pick(a == 0u, 0u, (leading >> 11) + exponent));
}

uvec2 u32_to_f64(const uint a) { return scale_exactly(a, 0); }
uvec2 i32_to_f64(const uint a) { return with_sign(a & sign_bit, u32_to_f64(uint(abs(int(a))))); }

uvec2 u64_to_f64(const uvec2 a) {
  Parts parts = parts_of_integer(a);
  return round_and_pack(
      Parts(shift_right_sticky(parts.significand, 1u), pick(is_zero(a), 1, parts.exponent + 1)));
}

uvec2 i64_to_f64(const uvec2 a) { return with_sign(sign_of(a), u64_to_f64(absolute(a))); }

uvec2 f64_to_u64(const uvec2 a) {
  int dropped = exponent_bias + 63 - exponent_field(a);
  uvec2 significand = with_sign(sign_bit, nudge_left(a, 11u));
  return pick(dropped > 63, uvec2(0u), shift_right(significand, uint(dropped) & 63u));
}

uvec2 f64_to_i64(const uvec2 a) { return negate_if(has_sign(a.y), f64_to_u64(a)); }
uint f64_to_u32(const uvec2 a) { return f64_to_u64(a).x; }
uint f64_to_i32(const uvec2 a) { return f64_to_i64(a).x; }

uvec2 f32_to_f64(const float a) {
  uint bits = floatBitsToUint(a);
  uint magnitude = bits & ~sign_bit;
  int exponent = max(int(magnitude >> 23), 1);
  uvec2 result =
      scale_exactly(magnitude - shift_left(uint(exponent - 1), 23u), exponent - float_bias - 23);
  result.y |= pick(magnitude >= float_infinity, infinity_word, 0u);
  return with_sign(bits & sign_bit, result);
}

// How a conversion to float rounds. `to_odd` sets the last bit of an inexact result, after which
// rounding to a half gives what rounding the original would have.
const uint to_nearest_even = 0u;
const uint toward_zero = 1u;
const uint to_odd = 2u;

// The point is at bit 30, and the exponent has a float's bias. As in round_and_pack otherwise.
uint round_and_pack_float(uint significand, int exponent, uint rounding) {
  bool is_nearest = rounding == to_nearest_even;
  uint kept = (significand + pick(is_nearest, 0x3Fu + sticky(significand & 0x80u), 0u)) >> 7;
  kept |= pick(rounding == to_odd, sticky(significand & 0x7Fu), 0u);
  return min(kept + shift_left(uint(min(exponent, 255) - 1), 23u),
             pick(is_nearest, float_infinity, float_infinity - 1u));
}

float f64_to_f32(const uvec2 a, const uint rounding) {
  Parts parts = unpack(magnitude_of(a));
  int exponent = parts.exponent - exponent_bias + float_bias;
  int excess = clamp(1 - exponent, 0, 31);
  uvec2 significand = nudge_left(parts.significand, 10u);
  uint dropped = significand.x | spill_right(significand.y, uint(excess));
  uint result = round_and_pack_float(significand.y >> uint(excess) | sticky(dropped),
                                     max(exponent, 1), rounding);

  uint special = float_infinity | pick(f64_is_nan(a), 0x400000u, 0u);
  return uintBitsToFloat(sign_of(a) | pick(f64_is_special(a), special, result));
}

float u64_to_f32(const uvec2 a, const uint rounding) {
  Parts parts = parts_of_integer(a);
  uint significand =
      parts.significand.y >> 1 | sticky(parts.significand.x | (parts.significand.y & 1u));
  int exponent = pick(is_zero(a), 1, parts.exponent + 1 - exponent_bias + float_bias);
  return uintBitsToFloat(round_and_pack_float(significand, exponent, rounding));
}

float i64_to_f32(const uvec2 a, const uint rounding) {
  return uintBitsToFloat(sign_of(a) | floatBitsToUint(u64_to_f32(absolute(a), rounding)));
}

uvec2 f32_to_u64(const float a) { return whole_part(abs(a)); }
uvec2 f32_to_i64(const float a) { return negate_if(a < 0.0, whole_part(abs(a))); }
