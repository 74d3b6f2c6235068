#pragma once

#include "passes/resize/coarsen/pieces.h"

namespace downshift::passes::resize {

// Merges private variables of one type whose contents are never needed at the same time. Drivers do
// not do that for arrays with a run-time index, so a long shader would run out of stack. `entry`
// must have been scheduled.
void reuse_variables(Function& entry, const Pieces& pieces);

}  // namespace downshift::passes::resize
