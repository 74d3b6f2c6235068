#pragma once

#include "passes/resize/coarsen/slots.h"

namespace downshift::passes::resize {

// Forwards values through copies, composites and phis that only pass them on. A value that takes
// such a way round would be cloned, and would count as divergent if anything beside it is.
//
//   v = uvec2(lane, n);  use(v.y);   =>   use(n);
void forward_values(Function& function);

}  // namespace downshift::passes::resize
