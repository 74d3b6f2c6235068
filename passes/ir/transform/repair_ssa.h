#pragma once

#include "passes/ir/module.h"

namespace downshift::ir {

// For a pass that has added edges or split blocks: makes each definition dominate its uses again,
// and puts each OpSampledImage back in the block that uses it. Values get phis, which are undefined
// on the new paths. Pointers and handles cannot, and are computed again where they are used.
void repair_ssa(Function& function);

}  // namespace downshift::ir
