#pragma once

#include <vector>

#include "passes/ir/module.h"

namespace downshift::ir {

// The functions that `entry` reaches, each after those that it calls.
std::vector<Function*> callees_first(Function& entry);

}  // namespace downshift::ir
