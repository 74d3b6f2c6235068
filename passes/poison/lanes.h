#pragma once

#include "passes/ir/transform/rewrite.h"

namespace downshift::passes::poison {

// Every read from another lane checks that the lane exists and is active.
//
//   subgroupShuffle(x, i)  =>  i < size && subgroupBallot(true)[i] ? subgroupShuffle(x, i)
//                                                                  : 0xDEADBEEF
//
// A boolean has no value to spare, and becomes the opposite of what the driver gave.
ir::Change poison_lanes(ir::Module& module);

}  // namespace downshift::passes::poison
