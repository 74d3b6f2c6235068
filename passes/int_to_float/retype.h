#pragma once

#include <unordered_set>

#include "passes/ir/module.h"

namespace downshift::passes::int_to_float {

// Gives each of `floats` a float type under its old id, and replaces the integer arithmetic. A
// value that is needed in its other form too is converted once, right after it is made.
//
//   int i = data[0];              float i = float(data[0]);
//   i = i * 3 + int(floor(x));    i = i * 3.0 + floor(x);
//   data[i] = i & 7;         =>   data[int(i)] = int(i) & 7;
void retype(ir::Module& module, const std::unordered_set<ir::Id>& floats);

}  // namespace downshift::passes::int_to_float
