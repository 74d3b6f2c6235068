#pragma once

#include "passes/ir/transform/rewrite.h"

namespace downshift::passes::resize {

// Logical subgroups that share a real one still run in step, which hides the bugs that the narrower
// size should bring out. So neighbours are dealt to different real subgroups, by renumbering the
// invocations of a compute shader. With two subgroups of `size` lanes in each of `real_size`:
//
//   real subgroup       0      1      2
//   logical ones      0   3  1   4  2   5
ir::Change scatter_subgroups(ir::Module& module, uint32_t size, uint32_t real_size);

}  // namespace downshift::passes::resize
