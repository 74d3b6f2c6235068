#include "passes/types/floats/half_rounding.h"

#include <bit>
#include <limits>

#include "passes/ir/analysis/float_controls.h"

namespace downshift::passes::types {
namespace {

using ir::glsl;

constexpr int32_t bits_of(float value) {
  return std::bit_cast<int32_t>(value);
}

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double largest_half = 65504;
constexpr double first_to_overflow = 65520;
constexpr int32_t exponent_mask = 0x7F800000;
constexpr int32_t smallest_normal_exponent = bits_of(0x1p-14F);
constexpr int32_t dropped_bits = 23 - 10;
constexpr int32_t dropped_mask = (1 << dropped_bits) - 1;

// 16-bit storage allows these two conversions, and lower_float_controls() makes them exact. Being
// precise, they cannot be taken to cancel.
Value through_driver(Value x) {
  Builder& b = x.builder();
  const Value half = b.emit(Op::OpFConvert, x.type().with_scalar(storage_half(b.module())), {x});
  return precise(b.emit(Op::OpFConvert, x.type(), {precise(half)}));
}

// From `limit` on, the result is infinite. NaN stays NaN.
Value unless_beyond(double limit, Value x, Value rounded) {
  return select(glsl(GLSLstd450FAbs, {x}) < limit, rounded, x * infinity);
}

}  // namespace

Value as_bits(Value x) {
  return bitcast(x, x.type().with_scalar(x.builder().sint()));
}

Value as_float(Value bits) {
  return bitcast(bits, bits.type().with_scalar(bits.builder().floating()));
}

Value round_to_half(Value x, const Emulation& emulation, Rounding rounding) {
  const bool truncates = rounding == Rounding::toward_zero;
  if (emulation.rounds_halves_natively() && !truncates) {
    return through_driver(x);
  }
  // Counts `x` in units of the half's last place, and rounds that count. Scaling by a
  // power of two is exact.
  const Value power = max(as_bits(x) & exponent_mask, smallest_normal_exponent);
  const Value unit = as_float(power - (10 << 23));
  const Value count = x * as_float(bits_of(0x1p10F) - power + bits_of(1));
  if (truncates) {
    const Value truncated = glsl(GLSLstd450Trunc, {count}) * unit;
    return unless_beyond(infinity, x, min(max(truncated, -largest_half), largest_half));
  }
  return unless_beyond(first_to_overflow, x, glsl(GLSLstd450RoundEven, {count}) * unit);
}

Value round_sum_to_half(Value x, const Emulation& emulation) {
  if (emulation.rounds_halves_natively()) {
    return through_driver(x);
  }
  const Value bits = as_bits(x);
  const Value is_odd = (bits >> dropped_bits) & 1;
  return unless_beyond(first_to_overflow, x,
                       as_float((bits + dropped_mask / 2 + is_odd) & ~dropped_mask));
}

}  // namespace downshift::passes::types
