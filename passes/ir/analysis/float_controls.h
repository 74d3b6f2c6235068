#pragma once

#include "passes/ir/builder/builder.h"

namespace downshift::ir {

// Forbids the driver to fuse or reorder the float operation that gives `value`, and returns it.
Value precise(Value value);
void make_precise(Module& module, EntryPoint& entry_point, Id result);

// Whether the entry point asks for floats of this width to be rounded toward zero.
bool rounds_toward_zero(const EntryPoint& entry_point, uint32_t width);

}  // namespace downshift::ir
