#pragma once

#include <optional>
#include <vector>

#include "passes/ir/module.h"

// Where pointers come from, and where they go.
namespace downshift::ir {

// OpAccessChain or OpInBoundsAccessChain.
bool is_access_chain(const Instruction& instruction);

// A pointer as a root and the indices that lead from it: `tile[i].x` is {tile, {i, 0}}.
struct AccessPath {
  Instruction* root;
  std::vector<Id> indices;
};

// Follows access chains and copies, so the path is exact. The root is a variable, unless the
// pointer comes from a parameter, a phi, a select, a load or pointer arithmetic.
AccessPath access_path(const Module& module, Id pointer);
Instruction& access_root(const Module& module, Id pointer);  // Only its root.

// The same, but also through phis, selects, parameters and returned values: one path for each way
// that the pointer can be made. Indices may belong to a caller. Nothing, if there are very many.
std::optional<std::vector<AccessPath>> access_paths(const Module& module, Id pointer);

// All that `pointer` may point into, through pointer arithmetic and casts too. A root is a variable
// or the instruction at which the trail ends, such as a load of a pointer or a null constant.
std::vector<Instruction*> roots_of(const Module& module, Id pointer);

// The reverse: `root` and every pointer that may be made from it, each after one that it comes
// from.
std::vector<Id> pointers_into(const Module& module, Id root);

// The instructions that use those pointers for anything but making or passing on another one.
std::vector<Instruction*> accesses_to(const Module& module, Id root);

}  // namespace downshift::ir
