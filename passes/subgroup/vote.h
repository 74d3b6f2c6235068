#pragma once

#include "passes/subgroup/device.h"

namespace downshift::passes::subgroup {

// For a device without the vote class.
//
//   subgroupAny(p)       =>  subgroupBallot(p) != 0, or subgroupOr(p)
//   subgroupAll(p)       =>  !subgroupAny(!p)
//   subgroupAllEqual(x)  =>  subgroupAll(x == subgroupBroadcastFirst(x))
Change lower_votes(Module& module, const Device& device);

//   subgroupAllEqual(x)  =>  subgroupBallot(x != subgroupBroadcastFirst(x)) == 0
Change all_equal_to_ballot(Module& module, SizeRange sizes);

//   subgroupAllEqual(v)  =>  subgroupAllEqual(v.x) && subgroupAllEqual(v.y)
Change all_equal_to_components(Module& module);

// Changes nothing unless every subgroup has one lane.
//
//   subgroupAny(p)  =>  p
Change lower_trivial_votes(Module& module, SizeRange sizes);

}  // namespace downshift::passes::subgroup
