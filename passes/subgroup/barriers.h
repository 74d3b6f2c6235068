#pragma once

#include "passes/subgroup/operations.h"

namespace downshift::passes::subgroup {

bool waits_for_workgroup(Module& module, const Instruction& instruction);

// Whether the lanes of a subgroup do it together. A memory barrier alone does not make them wait,
// but shaders written for GPUs count on it.
bool joins_lanes(const Instruction& instruction);

// Waits for the subgroup's active lanes, and orders their accesses to one kind of memory.
void subgroup_barrier(Builder& b,
                      spv::MemorySemanticsMask memory = spv::MemorySemanticsMask::WorkgroupMemory);

// For lanes that run in lockstep. Lavapipe and V3DV take a subgroup's control barrier for the
// workgroup's, so they hang or get out of step where subgroups pass different numbers of them.
//
//   subgroupBarrier()  =>  subgroupMemoryBarrier()
Change drop_subgroup_waits(Module& module);

}  // namespace downshift::passes::subgroup
