#pragma once

#include "passes/resize/coarsen/pieces.h"

namespace downshift::passes::resize {

// Moves each piece to a function of its own, `uint piece(uint slot)`. A branch to another piece
// becomes a return of its place, which is valid however deeply it is nested. Values that one piece
// leaves for another are kept for each slot. `entry` is left without blocks.
//
// Returns the variables that `entry` had, which are still to be shared out among the pieces.
std::vector<Instruction*> outline(Function& entry, Pieces& pieces, const Slots& slots);

// The parameter of a piece's function.
Value slot_parameter(Builder& b);

}  // namespace downshift::passes::resize
