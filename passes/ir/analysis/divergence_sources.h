#pragma once

#include <optional>

#include "passes/ir/analysis/control_divergence.h"

// Where divergence begins and ends: the rules of the uniformity analysis for single instructions.
namespace downshift::ir {

// Of what is read from one address in `root`, one of the roots of a pointer. Nothing for a
// variable that each invocation has of its own, which depends on what was stored.
std::optional<Divergence> divergence_of_memory(const Instruction& root, spv::StorageClass storage);

// Whether `instruction` gives every active lane of a subgroup the same result, whatever it is
// given.
bool is_subgroup_uniform(const Instruction& instruction);

// Whether invocations that give `instruction` the same operands get the same result.
bool is_function_of_operands(const Instruction& instruction);

}  // namespace downshift::ir
