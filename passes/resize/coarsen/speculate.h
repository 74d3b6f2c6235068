#pragma once

#include "passes/resize/coarsen/sharing.h"

namespace downshift::passes::resize {

// Runs harmless code whether or not its divergent condition holds. Most regions of a scheduled
// range are that short, and a branch for each slot would cost far more:
//
//   if (pc == 1) { pc = i < n ? 2 : 5; }   =>   pc = pc == 1 ? (i < n ? 2 : 5) : pc;
//
// Where a value is undefined for those who skip it, no select is needed. So a loop's counter comes
// out of the tests of the program counter, and is uniform again.
void speculate(Function& entry, const Sharing& sharing, const Slots& slots);

}  // namespace downshift::passes::resize
