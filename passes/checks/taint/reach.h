#pragma once

#include <unordered_map>
#include <unordered_set>

#include "passes/checks/hazards/hazard.h"
#include "passes/checks/variables.h"

namespace downshift::passes::checks {

struct CheckedHazard {
  Check check;
  Hazard hazard;
};

// Where tainted values can arise, and all that they can flow to. Only that gets a shadow.
struct TaintReach {
  struct TrackedAccess {
    const Variable* variable;
    const Access* access;
  };

  TaintReach(const CheckedShader& shader, const std::vector<Variable>& all_variables);

  std::unordered_map<const Instruction*, std::vector<CheckedHazard>> hazards;
  std::vector<const Instruction*> undefined_constants;  // In the order of their definitions.
  std::unordered_set<const Instruction*> unset_reads;  // Of local variables that became SSA values.
  std::unordered_set<const Variable*> unset_variables;
  size_t origins = 0;  // At most.

  std::unordered_map<const Instruction*, TrackedAccess> accesses;
  std::unordered_set<Id> values;
  std::unordered_set<const Variable*> variables;
};

// Whether an output's value counts only when the invocation ends, so that it may be overwritten.
bool is_read_at_end(const CheckedShader& shader, const Variable& variable);

// The scalars of such an output that must have been written by then.
std::vector<uint32_t> required_scalars(const Variable& output);

}  // namespace downshift::passes::checks
