// An IEEE 754 double is a pair of words, the low one first:
//
//   y: sign (1) | exponent (11) | fraction (20)      x: fraction (32)

const int exponent_bias = 1023;
const int special_exponent = 2047;  // Of infinities and NaN.
const uint infinity_word = 0x7FF00000u;
const uint quiet_nan_word = 0x7FF80000u;
const uvec2 one = uvec2(0u, 0x3FF00000u);

uint sign_of(uvec2 a) { return a.y & sign_bit; }
uvec2 magnitude_of(uvec2 a) { return uvec2(a.x, a.y & ~sign_bit); }
uvec2 with_sign(uint sign, uvec2 magnitude) { return uvec2(magnitude.x, magnitude.y | sign); }
int exponent_field(uvec2 a) { return int((a.y & ~sign_bit) >> 20); }
// What a significand's leading one, at bit 52, makes up to the exponent field.
uint exponent_word(int exponent) { return shift_left(uint(exponent - 1), 20u); }

uvec2 f64_negate(const uvec2 a) { return uvec2(a.x, a.y ^ sign_bit); }
uvec2 f64_abs(const uvec2 a) { return magnitude_of(a); }

// One word that orders magnitudes against zero and infinity as all 63 bits would.
int magnitude_class(uvec2 a) { return int((a.y & ~sign_bit) | sticky(a.x)); }

bool f64_is_zero(const uvec2 a) { return is_zero(magnitude_of(a)); }
bool f64_is_special(const uvec2 a) { return (a.y & infinity_word) == infinity_word; }
bool f64_is_infinite(const uvec2 a) { return magnitude_class(a) == int(infinity_word); }
bool f64_is_nan(const uvec2 a) { return magnitude_class(a) > int(infinity_word); }

bool f64_unordered(const uvec2 a, const uvec2 b) {
  return max(magnitude_class(a), magnitude_class(b)) > int(infinity_word);
}

bool are_zeros(uvec2 a, uvec2 b) { return f64_is_zero(a | b); }

bool f64_equal(const uvec2 a, const uvec2 b) {
  return either(both(a == b, !f64_is_nan(a)), are_zeros(a, b));
}

// Maps doubles to unsigned integers in the same order, with -0 just below +0.
uvec2 rank(uvec2 a) {
  uint flip = pick(has_sign(a.y), ~0u, 0u);
  return uvec2(a.x ^ flip, a.y ^ (flip | sign_bit));
}

bool f64_less(const uvec2 a, const uvec2 b) {
  return both(is_less(rank(a), rank(b)), !either(f64_unordered(a, b), are_zeros(a, b)));
}

bool f64_less_or_equal(const uvec2 a, const uvec2 b) {
  return either(!either(is_less(rank(b), rank(a)), f64_unordered(a, b)), are_zeros(a, b));
}

bool f64_less_or_greater(const uvec2 a, const uvec2 b) {
  return both(a != b, !either(f64_unordered(a, b), are_zeros(a, b)));
}

// Of a number and NaN, these give the number.
uvec2 f64_min(const uvec2 a, const uvec2 b) {
  return pick(either(f64_less(b, a), f64_is_nan(a)), b, a);
}
uvec2 f64_max(const uvec2 a, const uvec2 b) {
  return pick(either(f64_less(a, b), f64_is_nan(a)), b, a);
}

// Zeros and NaN stay as they are.
uvec2 f64_sign(const uvec2 a) {
  return pick(either(f64_is_zero(a), f64_is_nan(a)), a, with_sign(sign_of(a), one));
}

// A magnitude taken apart. The exponent is biased. Each use says which bit of the significand has
// the weight 2^(exponent - bias): that is where the point is.
struct Parts {
  uvec2 significand;
  int exponent;
};

// With the point at bit 52. A subnormal has exponent 1 and no leading one.
Parts unpack(uvec2 magnitude) {
  int exponent = max(int(magnitude.y >> 20), 1);
  return Parts(uvec2(magnitude.x, magnitude.y - exponent_word(exponent)), exponent);
}

// With the point at bit `point`, and a leading one there unless it is zero.
Parts unpack_normalized(uvec2 magnitude, int point) {
  Parts parts = unpack(magnitude);
  int highest = highest_bit(uvec2(parts.significand.x | 1u, parts.significand.y));
  return Parts(shift_left(parts.significand, uint(point - highest)), parts.exponent + highest - 52);
}

// Rounds to nearest even. The point is at bit 62, and the exponent is from 1 to 4000; only with 1
// may the leading one be lower. It adds itself to the exponent field, and so does a carry.
uvec2 round_and_pack(Parts parts) {
  uint is_odd = sticky(parts.significand.x & 0x400u);
  uvec2 packed = nudge_right(add(parts.significand, 0x1FFu + is_odd), 10u);
  packed.y += exponent_word(parts.exponent);
  return pick(packed.y >= infinity_word, uvec2(0u, infinity_word), packed);
}

// The same for any exponent up to 4000, with the leading one at bit 62 or 63.
uvec2 fit_and_pack(Parts parts) {
  int excess = max(int(has_sign(parts.significand.y)), 1 - parts.exponent);
  return round_and_pack(
      Parts(shift_right_sticky(parts.significand, uint(excess)), parts.exponent + excess));
}

// Packing with one of these exponents gives zero or infinity, whatever the significand.
const int vanishing_exponent = -4000;
const int overflowing_exponent = 3000;

// Keeps the low word, which may be anything in a NaN.
uvec2 nan_if(bool is_nan, uvec2 result) {
  return uvec2(result.x, pick(is_nan, quiet_nan_word, result.y));
}
