// Division of 64-bit integers. As in SPIR-V, dividing by zero gives an undefined value.

struct Division {
  uvec2 quotient;
  uvec2 remainder;
};

// Each step divides what remains in floats, erring low by less than 2^-19. That leaves a quotient
// below 2^45, 2^26, 2^7 and at last 2.
Division divide(uvec2 remainder, uvec2 divisor) {
  float reciprocal = underestimate / estimate(divisor);

  uvec2 quotient = whole_part(estimate(remainder) * reciprocal);
  remainder = subtract(remainder, multiply(divisor, quotient));
  uvec2 second = whole_part(estimate(remainder) * reciprocal);
  remainder = subtract(remainder, multiply(divisor, second));
  uint third = uint(estimate(remainder) * reciprocal);
  remainder = subtract(remainder, multiply(divisor, third));
  uint fourth = uint(estimate(remainder) * reciprocal);
  remainder = subtract(remainder, multiply(divisor, fourth));

  bool is_done = is_less(remainder, divisor);
  return Division(add(add(quotient, second), third + fourth + uint(!is_done)),
                  pick(is_done, remainder, subtract(remainder, divisor)));
}

uvec2 absolute(uvec2 a) { return negate_if(has_sign(a.y), a); }

uvec2 u64_divide(const uvec2 a, const uvec2 b) { return divide(a, b).quotient; }
uvec2 u64_remainder(const uvec2 a, const uvec2 b) { return divide(a, b).remainder; }

uvec2 i64_divide(const uvec2 a, const uvec2 b) {
  return negate_if(has_sign(a.y ^ b.y), u64_divide(absolute(a), absolute(b)));
}

// Has the sign of `a`.
uvec2 i64_remainder(const uvec2 a, const uvec2 b) {
  return negate_if(has_sign(a.y), u64_remainder(absolute(a), absolute(b)));
}

// Has the sign of `b`.
uvec2 i64_modulo(const uvec2 a, const uvec2 b) {
  uvec2 remainder = i64_remainder(a, b);
  return pick(both(has_sign(a.y ^ b.y), !is_zero(remainder)), add(remainder, b), remainder);
}
