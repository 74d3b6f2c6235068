#pragma once

#include "passes/subgroup/device.h"
#include "passes/subgroup/full_subgroups.h"

namespace downshift::passes::subgroup {

// Lowers the operations of one class, subgroup_arithmetic or subgroup_clustered, to calls of
// helper functions. These never use what they read from an inactive lane, and branch only on
// whether the whole subgroup is active.
//
//   subgroupAdd(x)  =>  downshift.reduce(x), from log2(size) shuffles
Change lower_arithmetic(Module& module, Feature which, const FullyActive& fully_active,
                        const Device& device);

// The same for one instruction of either class, whatever the device has: only ballots and moves
// cross lanes in the result, and nothing branches. For operands that the device's own reductions
// cannot take.
Value fold_through_moves(Builder& b, const Instruction& instruction, Device device);

// A cluster as wide as the widest subgroup becomes a plain reduction.
//
//   subgroupClusteredAdd(x, 32)  =>  subgroupAdd(x)
Change whole_clusters_to_reductions(Module& module, SizeRange sizes);

}  // namespace downshift::passes::subgroup
