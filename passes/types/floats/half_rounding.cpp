#include "passes/types/floats/half_rounding.h"

#include <bit>

#include "passes/ir/builder/builder.h"

namespace downshift::passes::types {
namespace {

using ir::glsl;
using ir::Value;

// Magnitudes are compared and scaled as their bits.
constexpr int32_t bits_of(float value) {
  return std::bit_cast<int32_t>(value);
}

constexpr int32_t sign_bit = bits_of(-0.0F);
constexpr int32_t infinity = 0x7F800000;  // Also the mask of the exponent.
constexpr int32_t quiet_nan = 0x7FC00000;
constexpr int32_t smallest_normal_half = bits_of(0x1p-14F);
constexpr int32_t largest_half = bits_of(65504);
constexpr int32_t first_to_overflow = bits_of(65520);
constexpr int32_t dropped_bits = 23 - 10;
constexpr int32_t dropped_mask = (1 << dropped_bits) - 1;

}  // namespace

Value as_bits(Value x) {
  return bitcast(x, x.type().with_scalar(x.builder().sint()));
}

Value as_float(Value bits) {
  return bitcast(bits, bits.type().with_scalar(bits.builder().floating()));
}

// Counts the magnitude in units of the half's last place, and rounds that count. Scaling by a power
// of two is exact.
Value round_to_half(Value x, Rounding rounding) {
  const bool truncates = rounding == Rounding::toward_zero;
  const Value bits = as_bits(x);
  const Value magnitude = bits & ~sign_bit;

  const Value power = max(bits & infinity, smallest_normal_half);
  const Value unit = as_float(power - (10 << 23));
  const Value reciprocal = as_float(bits_of(0x1p10F) - power + bits_of(1));
  const Value count = as_float(magnitude) * reciprocal;
  Value rounded = as_bits(glsl(truncates ? GLSLstd450Trunc : GLSLstd450RoundEven, {count}) * unit);
  if (truncates) {
    rounded = min(rounded, largest_half);
  }

  const Value special =
      select(magnitude > infinity, ir::Term(quiet_nan).like(x.builder(), bits.type()), infinity);
  const Value is_finite = magnitude < (truncates ? infinity : first_to_overflow);
  return as_float(select(is_finite, rounded, special) | (bits & sign_bit));
}

Value round_sum_to_half(Value x) {
  const Value bits = as_bits(x);
  const Value magnitude = bits & ~sign_bit;
  const Value is_odd = min(bits & (1 << dropped_bits), 1);
  const Value rounded = (magnitude + dropped_mask / 2 + is_odd) & ~dropped_mask;
  const Value special = max(magnitude, infinity);  // An addition gives only quiet NaN.
  return as_float(select(magnitude < first_to_overflow, rounded, special) | (bits & sign_bit));
}

}  // namespace downshift::passes::types
