#pragma once

#include <array>
#include <optional>

#include "passes/ir/builder/builder.h"

// An entry point's workgroup size comes from a constant decorated as WorkgroupSize if the module
// has one, and otherwise from its LocalSize or LocalSizeId mode.
namespace downshift::ir {

using WorkgroupSize = std::array<uint32_t, 3>;

bool has_workgroups(const EntryPoint& entry_point);

// As a vector of three 32-bit unsigned integers, which follows specialization.
Value workgroup_size(Builder& b);

// Nothing while it depends on a specialization constant.
std::optional<WorkgroupSize> known_workgroup_size(Module& module, EntryPoint& entry_point);

// Whether LocalSize alone gives the size.
bool has_literal_workgroup_size(Module& module, EntryPoint& entry_point);

// Changes what the driver launches. A constant that held the old size keeps its value.
void set_workgroup_size(Module& module, EntryPoint& entry_point, WorkgroupSize size);

}  // namespace downshift::ir
