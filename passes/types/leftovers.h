#pragma once

#include "passes/types/emulation.h"

namespace downshift::passes::types {

// Once the passes have lowered all that they understand, emulated types may only be passed around.
// Throws for any other instruction whose result or operand is, holds or points to such a type,
// whatever extension it comes from.
void refuse_leftovers(Module& module, const Emulation& emulation);

}  // namespace downshift::passes::types
