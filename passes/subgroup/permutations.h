#pragma once

#include "passes/subgroup/device.h"

// Moves that are a shuffle from a lane which each lane can work out for itself.
namespace downshift::passes::subgroup {

//   subgroupRotate(x, d)  =>  subgroupShuffle(x, (lane + d) % size), within the cluster if any
Change rotate_to_shuffle(Module& module, SizeRange sizes);

//   subgroupShuffleUp(x, d)  =>  subgroupShuffle(x, lane - d)
Change relative_to_shuffle(Module& module, SizeRange sizes);

//   subgroupShuffleXor(x, m)  =>  subgroupShuffle(x, lane ^ m)
Change xor_to_shuffle(Module& module);

// Not for fragment shaders, whose helper lanes take part in quad operations but may sit out a
// shuffle.
//
//   subgroupQuadBroadcast(x, i)  =>  subgroupShuffle(x, lane & ~3 | i)
//   subgroupQuadSwapVertical(x)  =>  subgroupShuffle(x, lane ^ 2)
Change quad_to_shuffle(Module& module);

//   subgroupQuadBroadcast(x, i)  =>  i == 0 ? subgroupQuadBroadcast(x, 0) : i == 1 ? ...
Change quad_broadcast_to_constants(Module& module);

}  // namespace downshift::passes::subgroup
