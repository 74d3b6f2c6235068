#include "passes/types/floats/half_functions.h"

#include "passes/ir/analysis/float_controls.h"
#include "passes/types/floats/half_rounding.h"

namespace downshift::passes::types {
namespace {

using ir::glsl;
using ir::precise;

Value abs(Value x) {
  return glsl(GLSLstd450FAbs, {x});
}

// Vulkan lets a float quotient or root be a few units off, which may be across the midpoint of two
// halves. So the estimate moves to the nearest number of 12 digits, a half or such a midpoint, and
// from there one unit toward the exact result.
//
// `shortfall` is positive if that number is too small in magnitude. With so few digits it is exact.
Value correct_estimate(Value estimate, ir::FunctionRef<Value(Value candidate)> shortfall) {
  const Value candidate = (as_bits(estimate) + 0x800) & ~0xFFF;
  const Value missing = shortfall(as_float(candidate));
  const Value moved = select(missing > 0, candidate + 1, candidate - 1);
  // Infinite operands and results leave NaN here, and need no correction.
  const Value settled = select(missing == 0, as_float(candidate), estimate);
  return select(abs(missing) > 0, as_float(moved), settled);
}

}  // namespace

Value half_divide(Value a, Value b) {
  return correct_estimate(a / b,
                          [&](Value quotient) { return precise(abs(a) - abs(quotient * b)); });
}

Value half_sqrt(Value a) {
  return correct_estimate(glsl(GLSLstd450Sqrt, {a}),
                          [&](Value root) { return precise(a - root * root); });
}

// The product is exact, but the float sum may land halfway between two halves where the exact one
// is to a side. So the sum's error is found (Knuth's two-sum) and kept as an odd last bit.
Value half_fma(Value a, Value b, Value c) {
  const Value product = precise(a * b);
  const Value sum = precise(product + c);
  const Value from_c = precise(sum - product);
  const Value from_product = precise(sum - from_c);
  const Value product_error = precise(product - from_product);
  const Value error = precise(product_error + precise(c - from_c));

  const Value bits = as_bits(sum);
  const Value outward = precise(error * sum);  // NaN if the sum is not finite.
  const Value toward_zero = bits - convert(outward < 0, bits.type());
  return as_float(toward_zero | convert(abs(outward) > 0, bits.type()));
}

// Ldexp on floats is undefined for exponents that mean zero or infinity for a half.
Value half_ldexp(Value x, Value exponent) {
  return x * as_float((min(max(exponent, -64), 64) + 127) << 23);
}

// SwiftShader's own Fract and Modf lose NaN.
Value half_fract(Value x) {
  return x - glsl(GLSLstd450Floor, {x});
}

std::pair<Value, Value> half_modf(Value x) {
  const Value magnitude = abs(x);
  const Value whole = glsl(GLSLstd450Floor, {magnitude});
  const Value fraction = select(magnitude == whole, 0, magnitude - whole);
  const Value sign = as_bits(x) & 0x80000000;
  return {as_float(as_bits(fraction) | sign), as_float(as_bits(whole) | sign)};
}

}  // namespace downshift::passes::types
