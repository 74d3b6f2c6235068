#pragma once

#include <optional>
#include <string>

#include "passes/ir/module.h"

namespace downshift::ir {

struct EntryPointName {
  spv::ExecutionModel model;
  std::string name;
};

// Gives each function to one entry point, copying those that several call and removing those that
// none does. With `only`, the other entry points are dropped first.
void separate_entry_points(Module& module, const std::optional<EntryPointName>& only);

// Lists a global variable in the entry point's interface, if this version of SPIR-V wants it there.
void add_to_interface(Module& module, EntryPoint& entry_point, Id variable);

}  // namespace downshift::ir
