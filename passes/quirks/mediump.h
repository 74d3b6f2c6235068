#pragma once

#include "passes/ir/transform/rewrite.h"
#include "passes/quirk.h"

namespace downshift::passes::quirks {

// SPIR-V, "Relaxed Precision": "The RelaxedPrecision Decoration allows 32-bit integer and 32-bit
// floating-point operations to execute with a relaxed precision of somewhere between 16 and 32
// bits", and "all loads and stores from the decorated object may be treated as though they were
// decorated". Floats round to the nearest half, or toward zero under RoundingModeRTZ. Integers
// wrap.
//
//   mediump float y = a * b;  =>  float y = half(half(a) * half(b));
//
// The `precision` check sees each result before it is narrowed, so it still finds the overflow.
ir::Change narrow_mediump(ir::Module& module, const QuirkOptions& options, ir::IdRange check_code);

// Whether narrow_mediump() will compute this instruction's floats as halves.
bool is_left_to_mediump(const ir::Instruction& instruction, const QuirkOptions& options);

}  // namespace downshift::passes::quirks
