#pragma once

#include "passes/ir/function_ref.h"
#include "passes/ir/module.h"
#include "passes/options.h"

namespace downshift::passes::float_atomics {

// Workgroup variables have no second view, so each that a missing atomic reaches becomes an array
// of words for all its accesses.
void lower_in_workgroup_memory(ir::Module& module,
                               ir::FunctionRef<bool(const ir::Instruction&)> is_missing,
                               const Target& target);

}  // namespace downshift::passes::float_atomics
