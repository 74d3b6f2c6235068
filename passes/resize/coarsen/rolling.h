#pragma once

#include "passes/resize/coarsen/units.h"

namespace downshift::passes::resize {

// Code that is cloned for each slot runs fastest, but a driver takes at least that many times as
// long to compile it. This weighs the two for each straight run between sync points, and may make
// it a loop over the slots, with one copy of the body or several. Returns those runs and the
// divergent constructs outside them, in order.
std::vector<Unit> plan_units(const Layout& layout, Sharing& sharing, const Slots& slots);

}  // namespace downshift::passes::resize
