#pragma once

#include <utility>

#include "passes/ir/builder/value.h"

// The operations on halves for which the float instruction, rounded, would not be exact on every
// device. Operands are floats that are also halves, or vectors of them. Each result is a float
// that rounds to the same half as the exact result does.
namespace downshift::passes::types {

ir::Value half_divide(ir::Value a, ir::Value b);
ir::Value half_sqrt(ir::Value a);
ir::Value half_fma(ir::Value a, ir::Value b, ir::Value c);
ir::Value half_ldexp(ir::Value x, ir::Value exponent);  // That is an int.
ir::Value half_fract(ir::Value x);

// The fraction, and then the whole number.
std::pair<ir::Value, ir::Value> half_modf(ir::Value x);

}  // namespace downshift::passes::types
