#pragma once

#include "passes/family.h"

namespace downshift::passes::quirks {

// Vulkan, VUID-RuntimeSpirv-subgroupSize-10149: if "the resource through which that memory is
// accessed is not uniform within the invocation group, and not uniform within the subgroup, then
// the operand corresponding to that resource (e.g. the pointer or sampled image operand) must be
// decorated with NonUniform". Yields to that decoration anywhere from the index to the access.
//
//   buffers[i].x  =>  buffers[subgroupBroadcastFirst(i)].x
ir::Change scalarize_descriptors(ir::Module& module, Lowering& lowering);

}  // namespace downshift::passes::quirks
