#pragma once

#include "passes/types/emulation.h"

namespace downshift::passes::types {

// A 64-bit scalar is held as a vector, and a vector of them as an array. This rewrites the
// instructions that would not take those.
//
//   v.zx  =>  {v[2], v[0]}
Change lower_wide_composites(Module& module, const Emulation& emulation);

}  // namespace downshift::passes::types
