#pragma once

#include <span>

#include "passes/ir/transform/rewrite.h"

// Turns local variables into SSA values, with phis where their stores meet.
//
//   int x = 0; if (c) { x = 1; } use(x);   =>   if (c) {} use(phi(1, 0));
//
// A variable stays in memory if it is passed to a function, is indexed by anything but constants,
// holds a handle or a pointer, or is large. A read before any store gives OpUndef.
namespace downshift::ir {

Change promote_locals(Function& function);
// The same for only these variables of `function`.
Change promote_locals(Function& function, std::span<Instruction* const> variables);

}  // namespace downshift::ir
