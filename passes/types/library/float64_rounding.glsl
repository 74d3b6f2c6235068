// Rounding of doubles to whole numbers.

// The bits that stand for less than one, in a magnitude of at least one.
uvec2 fraction_mask(uvec2 a) {
  int whole_bits = clamp(exponent_field(a) - exponent_bias, 0, 52);
  return shift_right(uvec2(~0u, 0xFFFFFu), uint(whole_bits));
}

// Adds `increment` to the magnitude and drops the fraction. A carry goes on into the exponent.
// Magnitudes below one have no such bits, and become one or zero as the caller says.
uvec2 to_whole(uvec2 a, uvec2 increment, bool small_becomes_one) {
  uvec2 small = with_sign(sign_of(a), pick(small_becomes_one, one, uvec2(0u)));
  return pick(exponent_field(a) < exponent_bias, small, add(a, increment) & ~fraction_mask(a));
}

uvec2 to_whole(uvec2 a, bool away_from_zero) {
  return to_whole(a, pick(away_from_zero, fraction_mask(a), uvec2(0u)),
                  both(away_from_zero, !f64_is_zero(a)));
}

uvec2 f64_trunc(const uvec2 a) { return to_whole(a, uvec2(0u), false); }
uvec2 f64_floor(const uvec2 a) { return to_whole(a, has_sign(a.y)); }
uvec2 f64_ceil(const uvec2 a) { return to_whole(a, !has_sign(a.y)); }

uvec2 f64_round_even(const uvec2 a) {
  // Between one and two, the units bit is the exponent's lowest, which is set there as it must be.
  uvec2 mask = fraction_mask(a);
  bool is_odd = !is_zero(a & add(mask, 1u));
  uvec2 increment = add(nudge_right(mask, 1u), uint(is_odd) & mask.x);
  return to_whole(a, increment, magnitude_class(a) > 0x3FE00000);
}

// What f64_trunc drops, with the sign of `a` even if it is zero. Of an infinity that is zero.
uvec2 f64_fraction(const uvec2 a) {
  uvec2 fraction = magnitude_of(f64_subtract(a, f64_trunc(a)));
  return with_sign(sign_of(a), pick(f64_is_infinite(a), uvec2(0u), fraction));
}
