#pragma once

#include "passes/ir/module.h"

namespace downshift::ir {

// Adds a copy of `original`, with its decorations, to the same module and entry point.
Function& clone(Function& original);

}  // namespace downshift::ir
