#pragma once

#include "passes/ir/transform/rewrite.h"
#include "passes/resize/coarsen/shape.h"

namespace downshift::passes::resize {

// Makes each real invocation of a compute shader carry several logical ones, as `shape` says. The
// module must have one entry point, and its specialization constants must be frozen.
//
// 1. prepare.h inlines the shader and puts it in SSA form.
// 2. sharing.h finds what is uniform, and so needs one copy for all slots.
// 3. schedule.h takes barriers and subgroup operations out of divergent control flow, and
//    speculate.h turns the short branches that this leaves into selects.
// 4. clone_slots.h copies the rest for each slot, or loops over them where rolling.h says so.
ir::Change coarsen(ir::Module& module, Shape shape);

}  // namespace downshift::passes::resize
