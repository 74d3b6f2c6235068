#pragma once

#include "passes/ir/function_ref.h"
#include "passes/ir/transform/rewrite.h"

namespace downshift::ir {

// Replaces each call in `caller` that `is_wanted` by a copy of the function's body, and likewise
// the calls in those copies. Early returns become breaks, as merge_returns.h shows.
//
// A call stays where SPIR-V allows no other way: in a continue construct, of a function that can
// end the shader. The functions stay too, until dead code is removed.
Change inline_calls(Function& caller, FunctionRef<bool(const Instruction& call)> is_wanted);

}  // namespace downshift::ir
