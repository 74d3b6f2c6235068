#pragma once

#include "passes/ir/module.h"
#include "passes/options.h"

namespace downshift::passes::resize {

// Coarsened code does its subgroup operations in flow that is uniform within the subgroup, and
// counts on all real lanes being back together there. Core Vulkan promises that only where the
// whole workgroup is uniform, so this adds the execution mode that the driver offers for it.
void request_reconvergence(ir::Module& module, Reconvergence offered);

}  // namespace downshift::passes::resize
