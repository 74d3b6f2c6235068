#pragma once

#include "passes/subgroup/device.h"
#include "passes/subgroup/lane_mask.h"

// The last resort of a compute shader: lanes exchange values through an array in workgroup memory,
// with one word for each invocation. It works in divergent flow, provided that two diverged parts
// of a subgroup do not run at the same time, and that only a workgroup's last subgroup has fewer
// lanes than the others. See drop_subgroup_waits() for the barriers.
namespace downshift::passes::subgroup {

// Whether a module with these declarations may get the array.
bool may_use_scratch(const ir::Header& header, const Target& target);
// Its size in the largest workgroup.
uint32_t largest_scratch_bytes(const Target& target);

Value shuffle_in_memory(Value word, Value source, const Device& device);
LaneMask ballot_in_memory(Value predicate, const Device& device);

}  // namespace downshift::passes::subgroup
