#pragma once

#include "passes/resize/coarsen/sharing.h"

namespace downshift::passes::resize {

// Takes every sync point out of divergent control flow, and predicates it. A divergent range that
// holds one is cut into regions, and a program counter says which of them an invocation runs:
//
//   while (x < n) {                pc = 1;
//     x += subgroupAdd(x);   =>    while (pc == 1 in any slot) {
//   }                                if (pc == 1) pc = x < n ? 2 : 5;
//                                    sum = subgroupAdd(pc == 2 ? x : 0);
//                                    if (pc == 2) { x += sum; pc = 1; }
//                                  }
//
// So is one that ends in a jump, such as an early return. What is left of divergence is constructs
// that are self-contained. Loops must be normalized, and each sync point alone in its block.
// The new variables are still to be promoted.
void schedule(Function& entry, Sharing& sharing, const Slots& slots);

// Whether all that is left of divergence is self-contained constructs.
bool is_scheduled(Function& entry, const Sharing& sharing, const Shape& shape);

}  // namespace downshift::passes::resize
