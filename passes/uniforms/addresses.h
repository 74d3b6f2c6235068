#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "passes/ir/type.h"

namespace downshift::passes::uniforms {

// A location in memory that cannot change while the shader runs.
struct Address {
  ir::Id variable;
  std::vector<ir::Id> indices;  // Equal constants have equal ids.
  bool is_handle = false;       // An image or a sampler.
  // Every index is a constant that is in bounds and picks no descriptor, so it is as safe to read
  // on one path as on another.
  bool is_fixed = false;
};

// Recognizes loads from uniform blocks, push constants, images and samplers.
class Addresses {
 public:
  explicit Addresses(ir::Module& module) : module_(module) {}

  // Nothing if `load` reads any other memory, or is volatile.
  std::optional<Address> read_by(const ir::Instruction& load);

 private:
  std::optional<Address> address_of(const ir::Instruction& variable) const;
  bool holds_volatile_member(ir::Type type);

  ir::Module& module_;
  std::unordered_map<uint64_t, ir::Id> constants_;
  std::unordered_map<ir::Id, bool> volatile_types_;
};

}  // namespace downshift::passes::uniforms
