#include "passes/quirks/halves.h"

#include <bit>
#include <limits>

#include "passes/ir/analysis/float_controls.h"

// A shader pays for this after every operation, so the normal, the subnormal and the overflowing
// result are computed side by side and not one from another.
namespace downshift::passes::quirks {
namespace {

using ir::Value;

constexpr int32_t float_bits(float value) {
  return std::bit_cast<int32_t>(value);
}

constexpr int32_t infinity_bits = float_bits(std::numeric_limits<float>::infinity());
constexpr int32_t extra_digits = 23 - 10;
constexpr int32_t extra_digit_mask = (1 << extra_digits) - 1;

// Magnitudes are in the same order as their bits.
struct FloatParts {
  explicit FloatParts(Value x)
      : bits(bitcast(x, x.type().with_scalar(x.builder().sint()))),
        sign(bits & float_bits(-0.0F)),
        magnitude(bits & ~float_bits(-0.0F)) {}

  Value bits;
  Value sign;
  Value magnitude;
};

Value with_subnormals(const FloatParts& parts, Value otherwise, Subnormals subnormals,
                      ir::FunctionRef<Value()> round) {
  if (subnormals == Subnormals::exact) {
    return otherwise;
  }
  const Value subnormal = subnormals == Subnormals::flushed
                              ? parts.sign
                              : bitcast(round(), parts.bits.type()) | parts.sign;
  return select(parts.magnitude < float_bits(0x1p-14F), subnormal, otherwise);
}

}  // namespace

Value nearest_half(Value x, Subnormals subnormals) {
  const FloatParts parts(x);
  const Value is_odd = (parts.bits >> extra_digits) & 1;
  const Value normal = (parts.bits + extra_digit_mask / 2 + is_odd) & ~extra_digit_mask;
  const Value infinity_or_nan = max(parts.magnitude, infinity_bits) | parts.sign;
  const Value large = select(parts.magnitude < float_bits(65520), normal, infinity_or_nan);
  // Floats near 0.75 are 2^-24 apart, as subnormal halves are.
  const auto round = [&] { return ir::precise(ir::precise(x + 0.75) - 0.75); };
  return bitcast(with_subnormals(parts, large, subnormals, round), x.type());
}

Value truncated_half(Value x, Subnormals subnormals) {
  const FloatParts parts(x);
  const Value normal = min(parts.magnitude & ~extra_digit_mask, float_bits(65504)) | parts.sign;
  const Value large = select(parts.magnitude < infinity_bits, normal, parts.bits);
  const auto round = [&] { return ir::glsl(GLSLstd450Trunc, {x * 0x1p24}) * 0x1p-24; };
  return bitcast(with_subnormals(parts, large, subnormals, round), x.type());
}

}  // namespace downshift::passes::quirks
