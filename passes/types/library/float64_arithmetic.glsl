// Arithmetic on doubles, rounded to nearest even. Outside the two sums, zeros, infinities and NaN
// take the same path as other numbers, and only force the exponent at its end.

uvec2 add_finite(uvec2 larger, uvec2 smaller) {
  // With the point at bit 61 there is room for a carry. Bits are dropped only if the exponents are
  // far apart, and then at most one leading bit cancels.
  Parts big = unpack(magnitude_of(larger));
  Parts small = unpack(magnitude_of(smaller));
  uvec2 aligned =
      shift_right_sticky(nudge_left(small.significand, 9u), uint(big.exponent - small.exponent));
  bool subtracts = has_sign(larger.y ^ smaller.y);
  uvec2 sum = add(nudge_left(big.significand, 9u), negate_if(subtracts, aligned));

  bool vanishes = is_zero(sum);
  int shift = min(62 - highest_bit(sum), big.exponent);
  int exponent = pick(vanishes, 1, big.exponent + 1 - shift);
  uint sign = pick(vanishes, larger.y & smaller.y, larger.y) & sign_bit;
  return with_sign(sign, round_and_pack(Parts(shift_left(sum, uint(shift)), exponent)));
}

uvec2 f64_add(const uvec2 a, const uvec2 b) {
  bool swaps = is_less(magnitude_of(a), magnitude_of(b));
  uvec2 larger = pick(swaps, b, a);
  uvec2 smaller = pick(swaps, a, b);

  uvec2 result = nan_if(either(f64_is_nan(larger), larger == f64_negate(smaller)), larger);
  if (!f64_is_special(larger)) {
    result = add_finite(larger, smaller);
  }
  return result;
}

uvec2 f64_subtract(const uvec2 a, const uvec2 b) { return f64_add(a, f64_negate(b)); }

// An exact product, with its leading one at the point or one above.
struct Product {
  uvec4 significand;
  int exponent;
  bool is_special;
  bool is_nan;
};

// The point of the result is at bit 2 * `point`.
Product multiply_exactly(uvec2 a, uvec2 b, int point) {
  bool swaps = is_less(magnitude_of(a), magnitude_of(b));
  uvec2 larger = magnitude_of(pick(swaps, b, a));
  uvec2 smaller = magnitude_of(pick(swaps, a, b));

  // If even the larger is subnormal, the product is too small for its leading one to matter.
  Parts big = unpack(larger);
  Parts small = unpack_normalized(smaller, point);
  bool vanishes = is_zero(smaller);
  bool is_special = big.exponent == special_exponent;
  return Product(multiply_wide(nudge_left(big.significand, uint(point - 52)), small.significand),
                 pick(vanishes, vanishing_exponent, big.exponent + small.exponent - exponent_bias),
                 is_special, either(f64_is_nan(larger), both(is_special, vanishes)));
}

uvec2 f64_multiply(const uvec2 a, const uvec2 b) {
  Product product = multiply_exactly(a, b, 63);
  uvec2 result =
      fit_and_pack(Parts(upper_half_sticky(product.significand),
                         pick(product.is_special, overflowing_exponent, product.exponent)));
  return nan_if(product.is_nan, with_sign(sign_of(a ^ b), result));
}

// Both points are at bit 124, which leaves room for a carry and a sign.
uvec2 add_finite(uint product_sign, Product product, uvec2 c) {
  Parts addend = unpack(magnitude_of(c));
  uvec4 wide_addend = uvec4(0u, 0u, nudge_left(addend.significand, 8u));

  bool addend_leads = addend.exponent > product.exponent;
  uvec4 leading = pick(addend_leads, wide_addend, product.significand);
  uvec4 aligned = shift_right_sticky(pick(addend_leads, product.significand, wide_addend),
                                     uint(abs(addend.exponent - product.exponent)));
  uvec4 sum = add(leading, negate_if(product_sign != sign_of(c), aligned));
  uint sign = pick(addend_leads, sign_of(c), product_sign) ^ (sum.w & sign_bit);

  int zeros;
  uvec2 significand = leading_bits(negate_if(has_sign(sum.w), sum), zeros);
  bool vanishes = is_zero(significand);
  int exponent = pick(vanishes, 1, max(addend.exponent, product.exponent) + 2 - zeros);
  return with_sign(pick(vanishes, product_sign & c.y, sign),
                   fit_and_pack(Parts(significand, exponent)));
}

// a * b + c, rounded once.
uvec2 f64_fma(const uvec2 a, const uvec2 b, const uvec2 c) {
  Product product = multiply_exactly(a, b, 62);
  uvec2 infinity = uvec2(0u, sign_of(a ^ b) | infinity_word);
  bool cancels = both(product.is_special, c == f64_negate(infinity));

  uvec2 result = nan_if(either(either(product.is_nan, f64_is_nan(c)), cancels),
                        pick(product.is_special, infinity, c));
  if (!either(product.is_special, f64_is_special(c))) {
    result = add_finite(sign_of(a ^ b), product, c);
  }
  return result;
}

// Appends 18 bits to a quotient. The estimate is short by less than 2, so the remainder stays below
// twice the divisor, and it does no harm that the terms it comes from wrap around.
Division divide_further(Division so_far, uvec2 divisor, float reciprocal) {
  uint digit = uint(estimate(so_far.remainder) * reciprocal);
  return Division(add(nudge_left(so_far.quotient, 18u), digit),
                  subtract(nudge_left(so_far.remainder, 18u), multiply(divisor, digit)));
}

uvec2 f64_divide(const uvec2 a, const uvec2 b) {
  Parts dividend = unpack_normalized(magnitude_of(a), 52);
  Parts divisor = unpack_normalized(magnitude_of(b), 52);

  float reciprocal = underestimate * float(1 << 18) / estimate(divisor.significand);
  Division division = Division(uvec2(0u), dividend.significand);
  division = divide_further(division, divisor.significand, reciprocal);
  division = divide_further(division, divisor.significand, reciprocal);
  division = divide_further(division, divisor.significand, reciprocal);

  bool is_short = !is_less(division.remainder, divisor.significand);
  bool is_exact = either(is_zero(division.remainder), division.remainder == divisor.significand);
  uvec2 quotient = nudge_left(add(division.quotient, uint(is_short)), 9u);
  quotient.x |= uint(!is_exact);

  bool is_nan = either(either(f64_unordered(a, b), are_zeros(a, b)), f64_is_special(a & b));
  int exponent = dividend.exponent - divisor.exponent + exponent_bias - 1;
  exponent = pick(either(f64_is_zero(a), f64_is_special(b)), vanishing_exponent, exponent);
  exponent = pick(either(either(f64_is_special(a), f64_is_zero(b)), is_nan), overflowing_exponent,
                  exponent);
  return nan_if(is_nan, with_sign(sign_of(a ^ b), fit_and_pack(Parts(quotient, exponent))));
}

uvec2 f64_sqrt(const uvec2 a) {
  // An even power of two is taken out, which leaves 2^52 <= square < 2^54.
  Parts parts = unpack_normalized(magnitude_of(a), 52);
  int doubled_exponent = parts.exponent + exponent_bias;
  bool is_odd = (doubled_exponent & 1) != 0;
  uvec2 square = pick(is_odd, nudge_left(parts.significand, 1u), parts.significand);

  // Newton's method from below, for the roots of square, square * 2^20 and square * 2^54. The last
  // two are short by less than 2, so their remainders fit, although the terms wrap around.
  float slope = inversesqrt(estimate(square)) * underestimate;
  uvec2 root = uvec2(uint(estimate(square) * slope), 0u);
  uvec2 remainder = subtract(square, multiply(root, root));
  root = add(nudge_left(root, 10u), uint(estimate(remainder) * slope * float(1 << 9)));
  remainder = subtract(nudge_left(square, 20u), multiply(root, root));
  root = add(nudge_left(root, 17u), uint(estimate(remainder) * slope * float(1 << 6)));
  remainder = subtract(uvec2(0u, shift_left(square.x, 22u)), multiply(root, root));

  // A root is never halfway between two doubles, so its 54th bit alone decides the rounding.
  bool is_short = is_less(nudge_left(root, 1u), remainder);
  uvec2 result = nudge_right(add(root, 1u + uint(is_short)), 1u);
  result.y += exponent_word(doubled_exponent >> 1);

  result = pick(either(f64_is_special(a), f64_is_zero(a)), a, result);
  bool is_nan = either(f64_is_nan(a), both(has_sign(a.y), !f64_is_zero(a)));
  return pick(is_nan, uvec2(0u, quiet_nan_word), result);
}

uvec2 f64_ldexp(const uvec2 a, const int power) {
  Parts parts = unpack_normalized(magnitude_of(a), 62);
  parts.exponent = min(parts.exponent + clamp(power, -4000, 4000), overflowing_exponent);
  return pick(either(f64_is_special(a), f64_is_zero(a)), a,
              with_sign(sign_of(a), fit_and_pack(parts)));
}

// The two results of frexp: a magnitude from a half to below one, and a power of two.
uvec2 f64_significand(const uvec2 a) {
  uvec2 significand = unpack_normalized(magnitude_of(a), 52).significand;
  significand.y += exponent_word(exponent_bias - 1);
  return pick(either(f64_is_special(a), f64_is_zero(a)), a, with_sign(sign_of(a), significand));
}

int f64_exponent(const uvec2 a) {
  int exponent = unpack_normalized(magnitude_of(a), 52).exponent - (exponent_bias - 1);
  return pick(either(f64_is_special(a), f64_is_zero(a)), 0, exponent);
}
