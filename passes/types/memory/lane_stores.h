#pragma once

#include "passes/types/memory/flat_variable.h"

namespace downshift::passes::types {

// Stores a number of `size` bytes, which `bits` holds at its position in the word. If neighbouring
// lanes fill the word with this very instruction, as in `bytes[id] = x`, they exchange their
// numbers and each stores the whole word. Otherwise it takes two atomics.
//
// For compute shaders where Emulation::lane_stores() has a value.
void store_with_neighbours(FlatVariable& variable, const Offset& at, uint32_t size, Value bits,
                           const LaneStores& device);

}  // namespace downshift::passes::types
