#pragma once

#include "passes/subgroup/device.h"

// The moves that the others come down to, on a device that lacks them.
namespace downshift::passes::subgroup {

// For a device without the ballot class.
//
//   subgroupBroadcast(x, i)    =>  subgroupShuffle(x, i), or subgroupOr(lane == i ? bits(x) : 0)
//   subgroupBroadcastFirst(x)  =>  the same, from the lowest lane of subgroupBallot(true)
Change lower_broadcasts(Module& module, const Device& device);

// For a device without the shuffle class. By its MoveRoute, subgroupShuffle(x, i) becomes
//
//   relative shuffles   i < lane ? shuffleUp(x, lane - i) : shuffleDown(x, i - lane)
//   broadcasts          i == 0 ? subgroupBroadcast(x, 0) : i == 1 ? subgroupBroadcast(x, 1) : ...
//   reductions          the same, each broadcast being a reduction as above
//   workgroup memory    scratch[lane] = x; barrier; scratch[i]
Change lower_shuffles(Module& module, const Device& device);

}  // namespace downshift::passes::subgroup
