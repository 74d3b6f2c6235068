#pragma once

#include <unordered_set>

#include "passes/subgroup/operations.h"

namespace downshift::passes {
struct Lowering;
}

namespace downshift::passes::subgroup {

// The results of instructions that every lane of a subgroup is known to execute together.
using FullyActive = std::unordered_set<ir::Id>;

// Finds those among the reductions and scans that the target lacks. It takes uniform control flow
// in a compute shader whose subgroups are launched full, which the driver is asked for if need be.
FullyActive find_fully_active(Lowering& lowering);

}  // namespace downshift::passes::subgroup
