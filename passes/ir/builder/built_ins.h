#pragma once

#include "passes/ir/transform/rewrite.h"

namespace downshift::ir {

// Loads a built-in input as `type`, which may differ in signedness from how the shader declares it.
// If the entry point does not have the built-in yet, it is added; its capability is not.
Value load_built_in(Builder& b, spv::BuiltIn built_in, Type type);

// The pointer to it, likewise. `type` counts only if the built-in has to be added.
Value built_in_pointer(Builder& b, spv::BuiltIn built_in, Type type);

// Whether the module has a variable or a block member for this built-in input.
bool declares_built_in(Module& module, spv::BuiltIn built_in);

// Makes each read of a built-in input give what `compute` emits there instead: whole or by
// component, from a variable or a block member, in any function. `compute` may itself load the
// built-in, and then gets the real one; otherwise its variables are removed.
Change replace_built_in(Module& module, spv::BuiltIn built_in,
                        FunctionRef<Value(Builder&)> compute);

}  // namespace downshift::ir
