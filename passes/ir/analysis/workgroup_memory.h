#pragma once

#include <optional>
#include <vector>

#include "passes/ir/function_ref.h"
#include "passes/ir/type.h"

namespace downshift::ir {

// The workgroup variables that the entry point's code names, in the order of their first use.
std::vector<Instruction*> workgroup_variables(Module& module, const EntryPoint& entry_point);

// How many bytes one of them takes: by its own offsets if it is a block, and otherwise by the
// std430 rules, which are the most that Vulkan lets a driver use. Nothing while that depends on a
// specialization constant.
std::optional<uint64_t> size_of_workgroup_variable(Module& module, const Instruction& variable);

// The same for values of these types, one after another, if a number of each scalar type took
// `bytes_of(scalar)`.
std::optional<uint64_t> std430_size(std::span<const Type> types,
                                    FunctionRef<uint32_t(Type scalar)> bytes_of);

// Whether the shader lays the variable out itself. All such variables start at the same address.
bool is_workgroup_block(Module& module, const Instruction& variable);

}  // namespace downshift::ir
