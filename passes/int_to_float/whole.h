#pragma once

#include <unordered_set>

#include "passes/ir/module.h"

namespace downshift::passes::int_to_float {

// The floats that are known to have no fraction: floor, ceil, round, trunc, `x - fract(x)` and
// converted integers. It follows them through moves, and within a block through variables.
std::unordered_set<ir::Id> find_whole_floats(ir::Module& module);

}  // namespace downshift::passes::int_to_float
