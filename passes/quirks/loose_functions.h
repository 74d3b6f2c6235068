#pragma once

#include "passes/ir/transform/rewrite.h"

namespace downshift::passes::quirks {

// Vulkan, "Precision of Individual Operations": tanh is "Inherited from sinh() / cosh()", pow from
// "exp2(y * log2(x))" and so on, and "If NaN is one of the permitted values then the operation may
// return any result". Sine and cosine have a bound only "inside the range [-pi, pi]", and without
// NoContraction a division has the flag AllowRecip. Each function of halves or floats becomes its
// formula. Yields to NoContraction, SignedZeroInfNanPreserve and FPFastMathMode.
//
//   tanh(x)  =>  (exp(x) - exp(-x)) * (1 / (exp(x) + exp(-x))), which is NaN from |x| = 89 up
ir::Change loosen_functions(ir::Module& module);

// The part of that which belongs to `mediump`: length, distance and normalize are "Inherited from"
// formulas with dot(x, x), which overflows a half from a length of 256 up.
ir::Change spell_out_relaxed_lengths(ir::Module& module);

}  // namespace downshift::passes::quirks
