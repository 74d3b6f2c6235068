#pragma once

#include <unordered_map>
#include <unordered_set>

#include "passes/checks/variables.h"
#include "passes/enum_set.h"

namespace downshift::passes::checks {

using AccessKinds = EnumSet<AccessKind>;

// The control barriers that order accesses to workgroup memory.
struct Synchronization {
  explicit Synchronization(const CheckedShader& shader);

  std::vector<Instruction*> workgroup_barriers;
  std::vector<Instruction*> subgroup_barriers;
  // An atomic or a fence that may hand data from one invocation to another, as a lock does.
  const Instruction* handover = nullptr;
};

// For each access, the kinds of access to its variable that conflict with it and can run between
// the same two workgroup barriers. One that has none cannot race, and is left out.
std::unordered_map<const Access*, AccessKinds> find_conflicts(
    const CheckedShader& shader, const std::vector<const Variable*>& variables,
    const Synchronization& synchronization);

}  // namespace downshift::passes::checks
