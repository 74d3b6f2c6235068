#pragma once

#include "passes/resize/coarsen/sharing.h"

namespace downshift::passes::resize {

// Turns a scheduled entry point, which is the code of one logical invocation, into that of a real
// one. Shared values and branches stay as they are. Other instructions are cloned for each slot, a
// divergent construct as a whole, and a sync point becomes an exchange between the clones:
//
//   for (i = 0; i < n; ++i) {          for (i = 0; i < n; ++i) {
//     if (x > 0) x *= w[i];      =>      if (x0 > 0) x0 *= w[i];  if (x1 > 0) x1 *= w[i];
//     x += subgroupAdd(x);               sum = subgroupAdd(x0 + x1);  x0 += sum;  x1 += sum;
//   }                                  }
void clone_for_slots(Function& entry, Sharing& sharing, const Slots& slots);

}  // namespace downshift::passes::resize
