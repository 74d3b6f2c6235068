#pragma once

#include "passes/ir/builder/value.h"
#include "passes/types/library/library.h"

// Rounding of a float, or a vector of them, to a float that is also a half. It depends neither on
// the device's rounding mode nor on whether it keeps subnormals, as PackHalf2x16 would.
namespace downshift::passes::types {

// Between floats and their bits, as ints.
ir::Value as_bits(ir::Value x);
ir::Value as_float(ir::Value bits);

// To nearest even or toward zero.
ir::Value round_to_half(ir::Value x, Rounding rounding = Rounding::to_nearest_even);

// To nearest even, and quicker. `x` is a sum of halves, so it is exact wherever it is subnormal.
ir::Value round_sum_to_half(ir::Value x);

}  // namespace downshift::passes::types
