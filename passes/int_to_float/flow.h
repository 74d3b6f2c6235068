#pragma once

#include <unordered_set>

#include "passes/ir/module.h"

// Decides which integers become floats.
//
// Arithmetic gives floats. A carrier passes a value on unchanged: a phi, a vector move, a local
// variable or array, a parameter, a function's result. It holds floats if one reaches it, or if
// nothing downstream needs an integer. So a bit pattern that meets no arithmetic is never rounded.
namespace downshift::passes::int_to_float {

// The carrier that an operand flows into, or Id::none if the instruction consumes it.
ir::Id destination(ir::Module& module, const ir::Instruction& instruction, size_t operand);

// The values, pointers and functions to retype. Nothing if the module has no integer arithmetic.
std::optional<std::unordered_set<ir::Id>> choose_floats(ir::Module& module);

}  // namespace downshift::passes::int_to_float
