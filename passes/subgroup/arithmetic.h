#pragma once

#include "passes/subgroup/device.h"

namespace downshift::passes::subgroup {

// Lowers the operations of one class, subgroup_arithmetic or subgroup_clustered, to calls of
// helper functions. These have no branches, and never use what they read from an inactive lane.
//
//   subgroupAdd(x)  =>  downshift.reduce(x), from a ballot and log2(size) shuffles
Change lower_arithmetic(Module& module, Feature which, const Device& device);

// The same for one instruction of either class, whatever the device has: only ballots and moves
// cross lanes in the result. For operands that the device's own reductions cannot take.
Value fold_through_moves(Builder& b, const Instruction& instruction, Device device);

// A cluster as wide as the widest subgroup becomes a plain reduction.
//
//   subgroupClusteredAdd(x, 32)  =>  subgroupAdd(x)
Change whole_clusters_to_reductions(Module& module, SizeRange sizes);

}  // namespace downshift::passes::subgroup
