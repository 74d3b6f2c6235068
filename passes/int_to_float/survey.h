#pragma once

#include <string>
#include <unordered_set>

#include "passes/ir/module.h"

namespace downshift::passes::int_to_float {

// What will still work on integers once `floats` are retyped, by reason. Empty if nothing will.
//
//   indices (3 OpAccessChain); bit operations (1 OpBitwiseAnd, 2 OpShiftLeftLogical)
std::string list_remaining_integers(ir::Module& module, const std::unordered_set<ir::Id>& floats);

}  // namespace downshift::passes::int_to_float
