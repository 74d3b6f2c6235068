#include "tests/passes/floats/numbers.h"

#include <bit>
#include <cmath>
#include <limits>

namespace downshift::test {
namespace {

static_assert(std::numeric_limits<Real>::digits >= 64);

uint64_t low_bits(uint64_t bits, uint32_t count) {
  return count == 64 ? bits : bits & ((uint64_t{1} << count) - 1);
}

uint64_t random_pattern(Random& random, uint32_t width) {
  const auto run = [&] { return low_bits(~uint64_t{0}, random.below(width + 1)); };
  uint64_t bits = random.one_in(2) ? ~uint64_t{0} : 0;
  if (random.one_in(2)) {
    bits = random.bits();
    bits &= random.one_in(2) ? ~run() : ~uint64_t{0};
  }
  for (uint32_t flips = random.below(4); flips > 0; --flips) {
    bits ^= run();
  }
  return low_bits(bits, width);
}

uint64_t random_float(Random& random, uint32_t width) {
  const uint32_t fraction_bits = std::array{10U, 23U, 52U}.at(width / 32);
  const uint32_t exponents = 1U << (width - 1 - fraction_bits);
  const int bias = static_cast<int>(exponents / 2 - 1);

  const std::array edges = {0,   0,   0,    7,    15,  23,    31,   52,        63,
                            -14, -24, -126, -149, 127, -bias, bias, -bias / 2, bias / 2};
  const int edge = random.among(edges);
  const int near_edge = bias + edge + static_cast<int>(random.below(7)) - 3;
  const bool fits = near_edge >= -3 && near_edge <= 2 * bias + 3;
  const uint64_t exponent = fits && !random.one_in(4)
                                ? static_cast<uint64_t>(std::clamp(near_edge, 0, 2 * bias + 1))
                                : random.below(exponents);
  const uint64_t fraction = random.one_in(6) ? 0 : random_pattern(random, fraction_bits);
  return uint64_t{random.below(2)} << (width - 1) | exponent << fraction_bits | fraction;
}

}  // namespace

Real NumberType::decode(uint64_t bits) const {
  if (kind == unsigned_integer) {
    return static_cast<Real>(low_bits(bits, width));
  }
  if (kind == signed_integer) {
    return static_cast<Real>(static_cast<int64_t>(bits << (64 - width)) >> (64 - width));
  }
  if (width == 16) {
    return std::bit_cast<_Float16>(static_cast<uint16_t>(bits));
  }
  return width == 32 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                     : static_cast<Real>(std::bit_cast<double>(bits));
}

std::optional<uint64_t> NumberType::encode(Real value) const {
  if (!is_float()) {
    const Real whole = std::trunc(value);
    const Real end = std::ldexp(1.0L, static_cast<int>(kind == signed_integer ? width - 1 : width));
    if (std::isnan(whole) || whole >= end || whole < (kind == signed_integer ? -end : 0)) {
      return std::nullopt;
    }
    return low_bits(whole < 0 ? 0 - static_cast<uint64_t>(-whole) : static_cast<uint64_t>(whole),
                    width);
  }
  if (width == 16) {
    return std::bit_cast<uint16_t>(static_cast<_Float16>(value));
  }
  return width == 32 ? std::bit_cast<uint32_t>(static_cast<float>(value))
                     : std::bit_cast<uint64_t>(static_cast<double>(value));
}

uint64_t NumberType::random(Random& random) const {
  if (is_float()) {
    return random_float(random, width);
  }
  const uint64_t magnitude =
      random_pattern(random, random.one_in(3) ? width : 1 + random.below(width));
  return low_bits(random.one_in(3) ? 0 - magnitude : magnitude, width);
}

std::string NumberType::from_words(const std::string& words) const {
  if (width == 64) {
    return is_float() ? "packDouble2x32(" + words + ")"
                      : std::string(name) + "(packUint2x32(" + words + "))";
  }
  if (!is_float()) {
    return std::string(name) + "(" + words + ".x)";
  }
  return width == 16 ? "unpackFloat2x16(" + words + ".x).x" : "uintBitsToFloat(" + words + ".x)";
}

std::string NumberType::to_words(const std::string& value) const {
  if (width == 64) {
    return is_float() ? "unpackDouble2x32(" + value + ")"
                      : "unpackUint2x32(uint64_t(" + value + "))";
  }
  if (!is_float()) {
    return "uvec2(uint(" + value + "), 0)";
  }
  return width == 16 ? "uvec2(packFloat2x16(f16vec2(" + value + ", 0)), 0)"
                     : "uvec2(floatBitsToUint(" + value + "), 0)";
}

}  // namespace downshift::test
