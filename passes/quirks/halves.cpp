#include "passes/quirks/halves.h"

#include <bit>
#include <limits>

#include "passes/ir/analysis/float_controls.h"

namespace downshift::passes::quirks {
namespace {

using ir::glsl;
using ir::precise;
using ir::Value;

constexpr uint32_t float_bits(float value) {
  return std::bit_cast<uint32_t>(value);
}

constexpr float float_infinity = std::numeric_limits<float>::infinity();
constexpr uint32_t exponent_mask = float_bits(float_infinity);
constexpr uint32_t sign_mask = float_bits(-0.0F);
constexpr uint32_t extra_digits = 23 - 10;

Value bits_of_float(Value x) {
  return bitcast(x, x.type().with_scalar(x.builder().uint()));
}

// Gives the rounded magnitude of `x` its sign back, which a zero keeps too.
Value finish(Value x, Value magnitude, Value rounded, Subnormals subnormals) {
  const Value kept =
      subnormals == Subnormals::flushed ? select(magnitude < 0x1p-14, 0, rounded) : rounded;
  const Value sign = bits_of_float(x) & sign_mask;
  return bitcast(bits_of_float(kept) | sign, x.type());
}

}  // namespace

// Adding a power of two that is 2^13 times as large pushes the extra digits out, and the addition
// rounds them. A shader pays for this after every operation, and SwiftShader takes twice as long to
// do the same with integers.
Value nearest_half(Value x, Subnormals subnormals) {
  const Value magnitude = glsl(GLSLstd450FAbs, {x});
  Value offset = bitcast((bits_of_float(x) & exponent_mask) + (extra_digits << 23), x.type());
  if (subnormals == Subnormals::rounded) {
    // Floats from 0.5 up are 2^-24 apart, as subnormal halves are.
    offset = glsl(GLSLstd450FMax, {offset, ir::Term(0.5).like(x.builder(), x.type())});
  }
  const Value rounded = precise(precise(magnitude + offset) - offset);
  return finish(x, magnitude, select(magnitude >= 65520, float_infinity, rounded), subnormals);
}

Value truncated_half(Value x, Subnormals subnormals) {
  const Value magnitude = glsl(GLSLstd450FAbs, {x});
  const Value bits = bits_of_float(magnitude);
  const Value normal = min(bits & (~0U << extra_digits), float_bits(65504));
  Value truncated = bitcast(select(bits < exponent_mask, normal, bits), x.type());
  if (subnormals == Subnormals::rounded) {
    const Value subnormal = glsl(GLSLstd450Trunc, {magnitude * 0x1p24}) * 0x1p-24;
    truncated = select(magnitude < 0x1p-14, subnormal, truncated);
  }
  return finish(x, magnitude, truncated, subnormals);
}

}  // namespace downshift::passes::quirks
