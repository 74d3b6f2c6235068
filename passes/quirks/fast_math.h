#pragma once

#include "passes/ir/transform/rewrite.h"

namespace downshift::passes::quirks {

// Vulkan, "Precision and Operation of SPIR-V Instructions": "By default, the implementation may
// perform optimizations [...] that ignore sign of a zero, or assume that arguments and results are
// not NaNs or infinities", and without NoContraction "the flags AllowContract, AllowReassoc,
// AllowRecip, and AllowTransform are assumed". Yields to NoContraction, SignedZeroInfNanPreserve
// and FPFastMathMode.
//
//   isnan(x), x != x  =>  false        a >= b     =>  !(a < b)
//   x - x, x * 0      =>  0            max(a, b)  =>  a < b ? b : a
//   x < infinity      =>  true         a * b + c  =>  fma(a, b, c)
ir::Change assume_fast_math(ir::Module& module);

}  // namespace downshift::passes::quirks
