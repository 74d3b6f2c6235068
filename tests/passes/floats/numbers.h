#pragma once

#include <optional>
#include <string>

#include "passes/feature.h"
#include "tests/support/random.h"

namespace downshift::test {

// Holds every 64-bit integer and every double exactly.
using Real = long double;

// A scalar type of GLSL. The host compiler's own types are the model for it.
struct NumberType {
  enum class Kind { floating, signed_integer, unsigned_integer };

  const char* name;           // "float16_t"
  const char* vector_prefix;  // "f16", as in f16vec2.
  Kind kind;
  uint32_t width;
  std::optional<Feature> feature;

  bool is_float() const { return kind == Kind::floating; }

  Real decode(uint64_t bits) const;
  // Rounds as a conversion does. An integer has no bits for what it cannot hold.
  std::optional<uint64_t> encode(Real value) const;

  // Favours the edges of every type's range, and long runs of equal bits, which lead to ties,
  // carries and cancellation.
  uint64_t random(Random& random) const;

  // GLSL expressions between a value and its bits in a uvec2.
  std::string from_words(const std::string& words) const;
  std::string to_words(const std::string& value) const;
};

using enum NumberType::Kind;
inline constexpr NumberType f16{"float16_t", "f16", floating, 16, Feature::float16};
inline constexpr NumberType f32{"float", "f32", floating, 32, {}};
inline constexpr NumberType f64{"double", "f64", floating, 64, Feature::float64};
inline constexpr NumberType i8{"int8_t", "i8", signed_integer, 8, Feature::int8};
inline constexpr NumberType u8{"uint8_t", "u8", unsigned_integer, 8, Feature::int8};
inline constexpr NumberType i16{"int16_t", "i16", signed_integer, 16, Feature::int16};
inline constexpr NumberType u16{"uint16_t", "u16", unsigned_integer, 16, Feature::int16};
inline constexpr NumberType i32{"int", "i32", signed_integer, 32, {}};
inline constexpr NumberType u32{"uint", "u32", unsigned_integer, 32, {}};
inline constexpr NumberType i64{"int64_t", "i64", signed_integer, 64, Feature::int64};
inline constexpr NumberType u64{"uint64_t", "u64", unsigned_integer, 64, Feature::int64};

}  // namespace downshift::test
