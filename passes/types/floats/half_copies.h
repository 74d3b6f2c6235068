#pragma once

#include "passes/types/emulation.h"

namespace downshift::passes::types {

// Whether a half may go from a buffer or a bitcast to anything but arithmetic, by way of nothing
// but copies. A copy must keep the bits of a NaN, which a driver's conversions need not.
bool may_copy_halves(Module& module);

}  // namespace downshift::passes::types
