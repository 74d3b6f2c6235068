#pragma once

#include <optional>

#include "passes/checks/access_kind.h"
#include "passes/checks/checked_shader.h"
#include "passes/checks/scalars.h"

// The variables that have shadow memory, and the scalars that each access to them touches.
namespace downshift::passes::checks {

// Touches `scalars` scalars, from `offset` plus each term's index times its stride.
struct Access {
  struct Term {
    Id index;
    uint32_t stride;
  };

  Instruction* instruction;
  AccessKind kind;
  uint32_t offset = 0;
  std::vector<Term> terms;
  uint32_t scalars = 0;
  bool stays_inside = true;  // Proven of every index.

  // Emits the number of the first scalar, in units of `granule` scalars.
  Value first_scalar(Builder& b, uint32_t granule = 1) const;
};

struct Variable {
  const Instruction* definition;
  Type type;
  spv::StorageClass storage;
  uint32_t scalars;
  std::vector<Access> accesses;
  // The first instruction that uses a pointer to it in any other way. Then `accesses` is not all.
  const Instruction* escape = nullptr;
};

// The shader's function, private, workgroup and output variables.
std::vector<Variable> find_variables(const CheckedShader& shader);

}  // namespace downshift::passes::checks
