#pragma once

#include "passes/types/emulation.h"
#include "passes/types/library/library.h"

// Rounding of a float, or a vector of them, to a float that is also a half.
namespace downshift::passes::types {

// Between floats and their bits, as ints.
Value as_bits(Value x);
Value as_float(Value bits);

// To nearest even or toward zero. Unless the driver's conversion is exact, this is done by
// arithmetic that depends neither on the device's rounding mode nor on whether it keeps subnormals.
// PackHalf2x16 would depend on both, and float controls are not sure to apply to it.
Value round_to_half(Value x, const Emulation& emulation,
                    Rounding rounding = Rounding::to_nearest_even);

// To nearest even, and quicker. `x` is a sum of halves, so it is exact wherever it is subnormal.
Value round_sum_to_half(Value x, const Emulation& emulation);

}  // namespace downshift::passes::types
