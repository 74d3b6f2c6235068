#pragma once

#include "passes/subgroup/device.h"
#include "passes/subgroup/lane_mask.h"

// The last resort of a compute shader: lanes talk through workgroup memory, in which each has one
// word. Only subgroup barriers are used, which wait for the active lanes, so this works in
// divergent flow. It assumes that two diverged parts of a subgroup do not run at the same time,
// and that a workgroup is packed into as few subgroups as will hold it.
namespace downshift::passes::subgroup {

Value shuffle_in_memory(Value word, Value source, const Device& device);
LaneMask ballot_in_memory(Value predicate, const Device& device);

}  // namespace downshift::passes::subgroup
