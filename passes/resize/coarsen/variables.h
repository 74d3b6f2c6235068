#pragma once

#include "passes/resize/coarsen/pieces.h"

// Each slot needs its own copy of the variables that outlive a piece.
namespace downshift::passes::resize {

// The Private variables that the module has now.
std::vector<Instruction*> private_variables(Module& module);

// Shares out the variables of the function that the pieces came from. A piece works on a local
// copy of a small one, which drivers can keep in a register, and saves it when it returns. The
// large ones are made Private and returned.
std::vector<Instruction*> distribute(std::span<Instruction* const> variables, const Pieces& pieces,
                                     const Slots& slots);

// Turns Private variables into arrays that are indexed by the current slot.
void replicate(Module& module, std::span<Instruction* const> variables, const Slots& slots);

}  // namespace downshift::passes::resize
