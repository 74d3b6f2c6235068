#pragma once

#include "passes/ir/transform/rewrite.h"

namespace downshift::passes::quirks {

// Vulkan, "Correctly Rounded": without RoundingModeRTE or RoundingModeRTZ, results "are rounded
// with implementation-defined rounding mode", and so are those of packHalf2x16 and OpQuantizeToF16.
// Yields to those two modes and to FPRoundingMode.
//
// The operand is truncated to a half first, which leaves the driver nothing to round:
//
//   packHalf2x16(v)  =>  packHalf2x16(truncate_to_half(v))
ir::Change round_toward_zero(ir::Module& module);

}  // namespace downshift::passes::quirks
