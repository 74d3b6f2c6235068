#pragma once

#include <memory_resource>
#include <spirv/unified1/spirv.hpp11>
#include <string>

#include "passes/ir/list.h"
#include "passes/ir/operand.h"

namespace downshift::ir {

class Block;

// Operands are counted after the result type and the result. The accessors throw ir::Error where
// an operand is missing or of the wrong kind, so a damaged module cannot lead a pass astray.
class Instruction : public ListNode<Instruction> {
 public:
  spv::Op opcode;
  Id type;
  std::pmr::vector<Operand> operands;

  Id result() const { return result_; }
  Block* block() const { return block_; }  // Null outside the body of a function.

  bool is(std::same_as<spv::Op> auto... opcodes) const { return ((opcode == opcodes) || ...); }

  Id id(size_t index) const {
    if (index >= operands.size() || !operands[index].is_id()) {
      throw_missing_operand(index);
    }
    return operands[index].id();
  }

  // A literal operand, as a number or as an enumerant.
  template <typename As = uint32_t>
  As literal(size_t index) const {
    if (index >= operands.size() || operands[index].is_id()) {
      throw_missing_operand(index);
    }
    return static_cast<As>(operands[index].word());
  }

  Operands operands_from(size_t index) const {
    if (index > operands.size()) {
      throw_missing_operand(index - 1);
    }
    return Operands(operands).subspan(index);
  }

  std::string string(size_t index) const { return read_string(operands_from(index)); }

  // Turns this into another instruction with the same result, names and decorations.
  void become(spv::Op new_opcode, Operands new_operands);

  bool is_terminator() const;

 private:
  friend class Block;
  friend class Module;

  Instruction(spv::Op op, Id result_type, Id result, std::pmr::memory_resource* arena)
      : opcode(op), type(result_type), operands(arena), result_(result) {}

  [[noreturn]] void throw_missing_operand(size_t index) const;

  Id result_;
  Block* block_ = nullptr;
};

// "%12"
std::string to_string(Id id);

// "%12 = OpIAdd", for messages.
std::string to_string(const Instruction& instruction);

}  // namespace downshift::ir
