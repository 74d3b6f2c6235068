#pragma once

#include "passes/resize/coarsen/sharing.h"

// A loop with sync points may lie in divergent flow, as after a bounds check, and still be uniform
// among the lanes that get there. It then needs no scheduling. All slots run it, and a mask keeps
// the others from having any effect:
//
//   if (i >= n) return;              if (mask in any slot)
//   for (k = 0; k < 8; ++k)     =>     for (k = 0; k < 8; ++k) {
//     x += subgroupMax(a[i + k]);        if (mask) v = a[i + k];
//                                        x += subgroupMax(mask ? v : 0);
//                                      }
namespace downshift::passes::resize {

// Does that to the outermost such loops in `ranges`, which makes the layout stale. Each mask is a
// copy of `true`, for the scheduler to replace.
void mask_uniform_loops(const Layout& layout, std::span<const BlockRange> ranges,
                        const Sharing& sharing, const Slots& slots);

// The mask, if the block is the header of the `if` around such a loop. Otherwise null.
Instruction* mask_tested_in(const Block& block);

}  // namespace downshift::passes::resize
