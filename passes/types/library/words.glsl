// Unsigned integers of two and of four words, the lowest word first.

const uint sign_bit = 0x80000000u;

// Unlike ?:, these never become a branch.
int pick(bool condition, int yes, int no) { return condition ? yes : no; }
uint pick(bool condition, uint yes, uint no) { return condition ? yes : no; }
uvec2 pick(bool condition, uvec2 yes, uvec2 no) { return condition ? yes : no; }
uvec4 pick(bool condition, uvec4 yes, uvec4 no) { return condition ? yes : no; }
// The same for && and ||.
bool both(bool a, bool b) { return a && b; }
bool either(bool a, bool b) { return a || b; }

bool has_sign(uint word) { return int(word) < 0; }

// Bit 0 of a value is "sticky" if it also records whether anything nonzero was dropped below it.
// That is all that rounding needs to know of those bits.
uint sticky(uint dropped) { return min(dropped, 1u); }

// For a constant count. SwiftShader shifts one lane at a time, which takes ten times as long as a
// product to compile and to run. GPUs turn the product back into a shift, but only a constant one.
uint shift_left(uint word, uint count) { return word * (1u << count); }

// What a shift by 0 to 31 moves out of a word. A plain shift by 32 would be undefined.
uint spill_left(uint word, uint count) { return pick(count == 0u, 0u, word >> (-count & 31u)); }
uint spill_right(uint word, uint count) { return (word + word) << (count ^ 31u); }

bool is_zero(uvec2 a) { return (a.x | a.y) == 0u; }
bool is_less(uvec2 a, uvec2 b) { return pick(a.y == b.y, a.x, a.y) < pick(a.y == b.y, b.x, b.y); }

uvec2 add(uvec2 a, uvec2 b) {
  uint low = a.x + b.x;
  return uvec2(low, a.y + b.y + uint(low < a.x));
}

uvec2 add(uvec2 a, uint b) { return add(a, uvec2(b, 0u)); }
uvec2 subtract(uvec2 a, uvec2 b) { return uvec2(a.x - b.x, a.y - b.y - uint(a.x < b.x)); }
uvec2 negate_if(bool condition, uvec2 a) { return pick(condition, subtract(uvec2(0u), a), a); }

uvec2 multiply_wide(uint a, uint b) {
  uvec2 product;
  umulExtended(a, b, product.y, product.x);
  return product;
}

// These two wrap around.
uvec2 multiply(uvec2 a, uint b) {
  uvec2 low = multiply_wide(a.x, b);
  return uvec2(low.x, low.y + a.y * b);
}

uvec2 multiply(uvec2 a, uvec2 b) {
  uvec2 low = multiply(a, b.x);
  return uvec2(low.x, low.y + a.x * b.y);
}

// By 1 to 31.
uvec2 nudge_left(uvec2 a, uint count) {
  return uvec2(shift_left(a.x, count), shift_left(a.y, count) | a.x >> (32u - count));
}

uvec2 nudge_right(uvec2 a, uint count) {
  return uvec2(a.x >> count | shift_left(a.y, 32u - count), a.y >> count);
}

// By 0 to 63.
uvec2 shift_left(uvec2 a, uint count) {
  uint bits = count & 31u;
  uint low = a.x << bits;
  uint high = a.y << bits | spill_left(a.x, bits);
  return pick(int(count) > 31, uvec2(0u, low), uvec2(low, high));
}

uvec2 shift_right(uvec2 a, uint count) {
  uint bits = count & 31u;
  uint high = a.y >> bits;
  return pick(int(count) > 31, uvec2(high, 0u), uvec2(a.x >> bits | spill_right(a.y, bits), high));
}

// By any count.
uvec2 shift_right_sticky(uvec2 a, uint count) {
  uint bits = min(count, 63u) & 31u;
  bool whole_word = int(count) > 31;
  uvec2 kept = pick(whole_word, uvec2(a.y, 0u), a);
  uint dropped = pick(whole_word, a.x, 0u) | spill_right(kept.x, bits);
  return uvec2(kept.x >> bits | spill_right(kept.y, bits) | sticky(dropped), kept.y >> bits);
}

// The index of the highest set bit, or -1.
int highest_bit(uvec2 a) {
  bool is_short = a.y == 0u;
  return findMSB(pick(is_short, a.x, a.y)) + pick(is_short, 0, 32);
}

// Off by at most two float roundings, so by less than 2^-22 of the value.
float estimate(uvec2 a) { return float(a.y) * 4294967296.0 + float(a.x); }

// Scales a chain of up to eight float roundings so that it errs low, by less than 2^-19.
const float underestimate = 1.0 - 1.0 / 1048576.0;

// Of a float from 0 to below 2^64. Exact.
uvec2 whole_part(float value) {
  uint high = uint(value * (1.0 / 4294967296.0));
  precise float low = value - float(high) * 4294967296.0;
  return uvec2(uint(low), high);
}

uvec4 add(uvec4 a, uvec4 b) {
  uvec2 low = add(a.xy, b.xy);
  return uvec4(low, add(add(a.zw, b.zw), uint(is_less(low, a.xy))));
}

uvec4 negate_if(bool condition, uvec4 a) {
  uvec4 negated = uvec4(subtract(uvec2(0u), a.xy), add(~a.zw, uint(is_zero(a.xy))));
  return pick(condition, negated, a);
}

uvec4 multiply_wide(uvec2 a, uvec2 b) {
  // A product of two words has room for two more words to be added.
  uvec2 low = multiply_wide(a.x, b.x);
  uvec2 partial = add(multiply_wide(a.y, b.x), low.y);
  uvec2 middle = add(multiply_wide(a.x, b.y), partial.x);
  return uvec4(low.x, middle.x, add(add(multiply_wide(a.y, b.y), partial.y), middle.y));
}

uvec2 upper_half_sticky(uvec4 a) { return uvec2(a.z | sticky(a.x | a.y), a.w); }

// By any count.
uvec4 shift_right_sticky(uvec4 a, uint count) {
  count = min(count, 127u);
  bool two_words = (count & 64u) != 0u;
  uint dropped = pick(two_words, a.x | a.y, 0u);
  a = pick(two_words, uvec4(a.zw, 0u, 0u), a);

  bool one_word = (count & 32u) != 0u;
  dropped |= pick(one_word, a.x, 0u);
  a = pick(one_word, uvec4(a.yzw, 0u), a);

  uint bits = count & 31u;
  dropped |= spill_right(a.x, bits);
  return uvec4(a.x >> bits | spill_right(a.y, bits) | sticky(dropped),
               a.y >> bits | spill_right(a.z, bits), a.z >> bits | spill_right(a.w, bits),
               a.w >> bits);
}

// The 64 bits from the highest set one down, sticky. `zeros` is how many stood above it.
uvec2 leading_bits(uvec4 a, out int zeros) {
  bool two_words = is_zero(a.zw);
  a = pick(two_words, uvec4(0u, 0u, a.xy), a);
  bool one_word = a.w == 0u;
  a = pick(one_word, uvec4(0u, a.xyz), a);

  uint bits = uint(31 - findMSB(a.w)) & 31u;
  zeros = pick(two_words, 64, 0) + pick(one_word, 32, 0) + int(bits);
  return uvec2(a.z << bits | spill_left(a.y, bits) | sticky(a.y << bits | a.x),
               a.w << bits | spill_left(a.z, bits));
}
