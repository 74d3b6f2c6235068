#pragma once

#include "passes/subgroup/device.h"

// Moves that are a shuffle from a lane which each lane can work out for itself.
namespace downshift::passes::subgroup {

// The lane whose value `move` gives to `lane`. For any move but broadcast-first.
Value source_lane(const Instruction& move, Value lane, SizeRange sizes);

// The moves of one class become indexed shuffles. Quads must not in a fragment shader, whose helper
// lanes take part in quad operations but may sit out a shuffle.
//
//   subgroupRotate(x, d)         =>  subgroupShuffle(x, (lane + d) % size)
//   subgroupShuffleUp(x, d)      =>  subgroupShuffle(x, lane - d)
//   subgroupShuffleXor(x, m)     =>  subgroupShuffle(x, lane ^ m)
//   subgroupQuadBroadcast(x, i)  =>  subgroupShuffle(x, lane & ~3 | i)
Change permutations_to_shuffles(Module& module, Feature which, SizeRange sizes);

//   subgroupQuadBroadcast(x, i)  =>  i == 0 ? subgroupQuadBroadcast(x, 0) : i == 1 ? ...
Change quad_broadcast_to_constants(Module& module);

}  // namespace downshift::passes::subgroup
