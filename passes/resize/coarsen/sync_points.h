#pragma once

#include <optional>

#include "passes/resize/coarsen/slots.h"

// A sync point is an instruction that every slot must reach before any may pass it: a barrier or,
// in a widened subgroup, an operation between lanes.
namespace downshift::passes::resize {

// Leaves only the subgroup operations that the functions below and exchange.h know.
void simplify_for_widening(Module& module, const Shape& shape);

bool is_sync_point(const Instruction& instruction, const Shape& shape);
std::vector<Instruction*> sync_points_in(Function& function, const Shape& shape);

// Makes a sync point one that all logical lanes execute, although only those for which `is_active`
// holds take part. Without `is_active`, all do.
//
//   subgroupAdd(x)  =>  subgroupAdd(is_active ? x : 0)
//   barrier()       =>  if (is_active in any slot) barrier()
void predicate(Instruction& sync_point, std::optional<Id> is_active, const Slots& slots);

// Whether a predicated sync point has to see all slots at once. A cluster inside the real subgroup
// does not.
bool crosses_slots(const Instruction& instruction, const Shape& shape);

// Whether `condition` holds in any slot of the real subgroup, whichever round that is in. It is
// written as a vote with workgroup scope, which Vulkan does not allow a shader to have.
Value in_any_slot(Value condition);
bool is_vote_of_all_slots(const Instruction& instruction);

// The lanes that one result of a reduction or rotation draws on.
uint32_t cluster_width(const Instruction& instruction, const Shape& shape);

}  // namespace downshift::passes::resize
