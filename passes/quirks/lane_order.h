#pragma once

#include "passes/family.h"
#include "passes/ir/analysis/workgroup_size.h"

// Which invocations share a subgroup, and which run first. The driver launches what it always did,
// and these passes change the ids that each invocation reads. They work on the presented subgroup
// size, before resizing. Both leave the lanes of derivative groups where they are.
namespace downshift::passes::quirks {

// Vulkan, on SubgroupLocalInvocationId: "There is no direct relationship between
// SubgroupLocalInvocationId and LocalInvocationId or LocalInvocationIndex." Full subgroups stay
// full.
//
// Lanes run down the columns of a band of four rows. A band has two rows if four do not divide the
// workgroup, and all of them if their number is odd. With 8 lanes:
//
//   subgroup   0 0 1 1      lane   0 4 0 4
//              0 0 1 1             1 5 1 5
//              0 0 1 1             2 6 2 6
//              0 0 1 1             3 7 3 7
ir::Change tile_lanes(ir::Module& module, Lowering& lowering);

// Vulkan, "Shader Execution": "The relative execution order of invocations of the same shader type
// is undefined."
//
// The driver's first subgroup plays the last full one, and its first workgroup the last. Workgroups
// keep their order in task and mesh shaders, where it is the order of primitives, and in pipelines
// that allow vkCmdDispatchBase, where a shader cannot tell which workgroups were launched.
ir::Change reverse_order(ir::Module& module, Lowering& lowering);

// The workgroup's size, for which this specializes the module if it must.
std::optional<ir::WorkgroupSize> settled_workgroup_size(Lowering& lowering);

}  // namespace downshift::passes::quirks
