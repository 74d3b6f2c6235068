#pragma once

#include "passes/resize/coarsen/regions.h"
#include "passes/resize/coarsen/sharing.h"

namespace downshift::passes::resize {

// The variables that hold nothing useful yet at one region. Storing undefined values in them there
// keeps them from looking live all the way around the enclosing loops.
struct DeadVariables {
  std::vector<Id> before_region;
  std::vector<Id> before_loop;  // That the region starts.
};

// Once each region runs under a test of the program counter, it no longer dominates the others, and
// its predecessors are not what they were. So this puts the values that go from one to another, and
// the phis between them, in variables. `exit` is the block that will end the range.
std::vector<DeadVariables> demote_live_values(const Layout& layout, const Regions& regions,
                                              Block& exit, const Sharing& sharing,
                                              const Slots& slots);

}  // namespace downshift::passes::resize
