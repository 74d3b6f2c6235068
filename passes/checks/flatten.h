#pragma once

#include <deque>
#include <unordered_map>

#include "passes/checks/names.h"

namespace downshift::passes::checks {

enum class Role {
  ordinary,
  declaration,  // The OpUndef that a local variable starts with, and the store of it.
  read,         // The OpCopyObject that is left of a load from a variable that became SSA values.
};

// What an instruction was in the application's shader.
struct Provenance {
  Location location;
  // For an access to memory: "tile", and "tile[...].x".
  std::string variable;
  std::string access;
  Role role = Role::ordinary;
};

// Inlines every call into the entry point and turns its local variables into SSA values, as the
// driver will. The checks then need follow nothing across a call, and the analyses prove more.
class FlatFunction {
 public:
  FlatFunction(ir::Function& function, const Names& names);

  // Whether the function, inlined, stays small enough to be checked.
  static bool is_feasible(ir::Function& function);

  // Empty for code that a pass has added.
  const Provenance& provenance(const Instruction& instruction) const;

  // Removes the stores that stand for declarations. Promoted variables start as zero instead.
  void drop_declarations() const;

 private:
  void mark(ir::Function& function, const Names& names);
  void mark(Instruction& position, Op opcode, Provenance provenance);
  void declare_locals(ir::Function& function, const Names& names);
  void read_marks();
  void promote();

  struct Marked {
    Op opcode;
    Provenance provenance;
  };

  ir::Function& function_;
  std::deque<Marked> marked_;
  std::unordered_map<const Instruction*, Provenance*> provenances_;
};

}  // namespace downshift::passes::checks
