#pragma once

#include "passes/types/emulation.h"

namespace downshift::passes::types {

struct PackedVariable {
  Instruction* variable;
  uint32_t offset;
};

// Workgroup variables that are to share one array of words.
struct Packing {
  std::vector<PackedVariable> variables;
  uint32_t size = 0;
};

// Widened to a word for each number, narrow variables need no atomics. So none is packed while that
// takes no more than `available` bytes, and all of them are otherwise.
Packing pack_workgroup_variables(Module& module, const Emulation& emulation, uint32_t available);

}  // namespace downshift::passes::types
