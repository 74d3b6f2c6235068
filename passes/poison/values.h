#pragma once

#include "passes/ir/transform/rewrite.h"
#include "passes/options.h"

// Poisons the results that the `undefined` check reports. A boolean has no value to spare, and
// becomes the opposite of what the driver gave.
namespace downshift::passes::poison {

//   subgroupShuffle(x, i)  =>  i < size && subgroupBallot(true)[i] ? subgroupShuffle(x, i)
//                                                                  : 0xDEADBEEF
ir::Change poison_lane_reads(ir::Module& module);

//   x << n   =>  n >= 32 ? 0xDEADBEEF : x << n
//   OpUndef  =>  0xDEADBEEF
ir::Change poison_operations(ir::Module& module, const Target& target);

}  // namespace downshift::passes::poison
