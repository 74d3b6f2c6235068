#pragma once

#include "passes/family.h"

namespace downshift::passes::quirks {

// Vulkan, on SubgroupLocalInvocationId: "If full subgroups are not enabled, some subgroups may be
// dispatched with inactive invocations that do not correspond to a local workgroup invocation."
//
// A quarter of each subgroup's lanes run, as where a driver reports 32 and compiles for 8, but at
// least four if there are eight. SubgroupSize and the lane masks keep the whole size. Yields where
// full subgroups are required, where the stage asks for a size, and where the size may vary, since
// SubgroupSize then tells the truth. Quads and derivative groups keep their four lanes.
ir::Change thin_subgroups(ir::Module& module, Lowering& lowering);

}  // namespace downshift::passes::quirks
