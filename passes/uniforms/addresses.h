#pragma once

#include <unordered_map>
#include <vector>

#include "passes/ir/type.h"

namespace downshift::passes::uniforms {

// A place in memory that cannot change while the shader runs.
struct Address {
  ir::Id variable;
  std::vector<ir::Id> indices;  // Equal constants have equal ids.
  bool is_handle = false;       // An image or a sampler.
  // Every index is a constant that is in bounds and picks no descriptor, so it is as safe to read
  // on one path as on another.
  bool is_fixed = false;
};

// Follows pointers into uniform blocks, push constants, images and samplers.
class Addresses {
 public:
  explicit Addresses(ir::Module& module);

  // Takes note of an access chain or a copy. Returns whether it points into such memory.
  bool follow(const ir::Instruction& instruction);

  // Null if `load` reads any other memory, or is volatile.
  const Address* read_by(const ir::Instruction& load);

 private:
  void add_variable(const ir::Instruction& variable);
  bool holds_volatile_member(ir::Type type);

  ir::Module& module_;
  std::unordered_map<ir::Id, Address> addresses_;  // By pointer.
  std::unordered_map<uint64_t, ir::Id> constants_;
  std::unordered_map<ir::Id, bool> volatile_types_;
};

}  // namespace downshift::passes::uniforms
