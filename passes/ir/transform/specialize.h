#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "passes/ir/module.h"

namespace downshift::ir {

using SpecializationValues = std::map<uint32_t, std::vector<std::byte>>;  // By SpecId.

// Gives every specialization constant its value, or its default if it has none, and folds the
// operations on them. Only the addresses of the layer's memory keep their SpecIds, so the driver
// ignores the application's map entries.
void specialize(Module& module, const SpecializationValues& values);

// Whether any constant is left for the application to specialize.
bool has_specialization(Module& module);

}  // namespace downshift::ir
