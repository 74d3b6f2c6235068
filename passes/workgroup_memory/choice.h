#pragma once

#include "passes/words/relocate.h"

namespace downshift::passes::workgroup_memory {

// The bytes that the variables of an entry point take. Nothing while that depends on
// specialization.
std::optional<uint64_t> declared_bytes(ir::Module& module, const ir::EntryPoint& entry_point);

// The groups to move so that the rest fit into `room` bytes. Those stay that are accessed most for
// their size, by an estimate in which each loop repeats eight times. Throws ir::Error if those that
// cannot move take more.
std::vector<words::VariableGroup> choose_spilled(ir::Module& module, uint32_t room);

}  // namespace downshift::passes::workgroup_memory
