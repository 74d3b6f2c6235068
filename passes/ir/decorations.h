#pragma once

#include <optional>

#include "passes/ir/module.h"

namespace downshift::ir {

// The decorations of one id, or of one member of a struct type. A cheap view:
//
//   Decorations(module, variable).get<spv::BuiltIn>(spv::Decoration::BuiltIn)
//   Decorations(module, block).member(0).add(spv::Decoration::Offset, {Literal{0}})
class Decorations {
 public:
  Decorations(Module& module, Id target) : module_(&module), target_(target) {}
  Decorations member(uint32_t index) const;

  bool has(spv::Decoration decoration) const { return find(decoration) != nullptr; }

  // The decoration's first literal.
  template <typename As = uint32_t>
  std::optional<As> get(spv::Decoration decoration) const {
    const Instruction* found = find(decoration);
    return found ? std::optional(found->literal<As>(kind_index() + 1)) : std::nullopt;
  }

  void add(spv::Decoration decoration, Operands operands = {}) const;  // Unless it is there.
  void remove(spv::Decoration decoration) const;
  // Copies them all. Between two whole ids, those of the members go along.
  void copy_to(const Decorations& other) const;

  // Appends an annotation that is already built.
  static void adopt(Module& module, Instruction& annotation);

 private:
  size_t kind_index() const { return member_ ? 2 : 1; }
  Instruction* find(spv::Decoration decoration) const;
  bool owns(const Instruction& annotation) const;
  void append(spv::Op whole_id_opcode, Operands from_kind) const;

  Module* module_;
  Id target_;
  std::optional<uint32_t> member_;
};

void set_name(Module& module, Id target, std::string_view name);

}  // namespace downshift::ir
