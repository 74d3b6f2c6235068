#pragma once

#include "passes/resize/coarsen/sharing.h"

namespace downshift::passes::resize {

// Blocks that run for one slot after another. They are entered by the branch that ends the block
// before them, and their last block branches to the one after them, which has no phis.
struct Unit {
  BlockRange blocks;
  uint32_t copies;  // See SlotLoop. With fewer than one for each slot, the unit is rolled.
  bool is_in_loop = false;
};

// What a rolled unit passes through its loop.
struct Interface {
  std::vector<Instruction*> inputs;     // The values from before it that differ between slots.
  std::vector<Instruction*> outputs;    // Its values that are used after it.
  std::vector<Instruction*> variables;  // The local variables that it uses.
};

Interface interface_of(BlockRange blocks, const Layout& layout, const Sharing& sharing);

// Splits the blocks of a scheduled entry point so that units can start and end between them.
void split_for_units(Function& entry, const Sharing& sharing, const Shape& shape);

// The divergent constructs, in order, each with a copy for every slot.
std::vector<Unit> divergent_units(const Layout& layout, Sharing& sharing, const Shape& shape);

}  // namespace downshift::passes::resize
