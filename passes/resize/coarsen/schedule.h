#pragma once

#include "passes/resize/coarsen/pieces.h"

namespace downshift::passes::resize {

// Gives the entry point its new body, which runs the pieces in order:
//
//   for each slot:  if (place[slot] == 0) place[slot] = piece0(slot)
//   while (any slot of any lane is at 1):
//     for each slot:  if (place[slot] == 1) piece1(slot)
//     exchange
//     for each slot:  if (place[slot] == 1) place[slot] = piece2(slot)
//
// All its branches but those around a piece go the same way in every lane of a real subgroup.
void schedule(Function& entry, const Pieces& pieces, const Slots& slots);

}  // namespace downshift::passes::resize
