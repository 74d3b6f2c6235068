#pragma once

#include <memory_resource>
#include <spirv/unified1/spirv.hpp11>
#include <string>

#include "passes/ir/list.h"
#include "passes/ir/newer_opcodes.h"
#include "passes/ir/operand.h"

namespace downshift::ir {

class Block;
class Module;

// An instruction's operands. Only the instruction changes them, so that use lists stay true.
class OperandList {
 public:
  size_t size() const { return words_.size(); }
  bool empty() const { return words_.empty(); }
  const Operand* begin() const { return words_.data(); }
  const Operand* end() const { return words_.data() + words_.size(); }
  const Operand& operator[](size_t index) const { return words_[index]; }
  const Operand& front() const { return words_.front(); }
  const Operand& back() const { return words_.back(); }

  OperandList(const OperandList&) = delete;
  OperandList& operator=(const OperandList&) = delete;

 private:
  friend class Instruction;

  OperandList(Operands operands, std::pmr::memory_resource* arena)
      : words_(operands.begin(), operands.end(), arena) {}

  std::pmr::vector<Operand> words_;
};

// Operands are counted after the result type and the result. The accessors throw ir::Error where
// an operand is missing or of the wrong kind, so a damaged module cannot lead a pass astray.
class Instruction : public ListNode<Instruction> {
 public:
  spv::Op opcode;
  Id type;
  OperandList operands;
  bool is_marked = false;  // For one transform at a time, which leaves it false again.

  Id result() const { return result_; }
  Module& module() const { return *module_; }
  bool is_removed() const { return is_removed_; }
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
  // For an OpExtInst: whether the name of its instruction set starts with `prefix`.
  bool is_from_set(std::string_view prefix) const;

  bool uses(Id id) const;

  void set_operand(size_t index, Operand operand);
  void add_operands(Operands more);
  void remove_operands(size_t first, size_t count = 1);
  // Replaces each id among the operands by `map(id)`.
  template <typename Map>
  void map_ids(const Map& map) {
    for (size_t i = 0; i < operands.size(); ++i) {
      if (operands[i].is_id()) {
        set_operand(i, Id{map(operands[i].id())});
      }
    }
  }
  // Turns this into another instruction with the same result, names and decorations.
  void become(spv::Op new_opcode, Operands new_operands);

  bool is_terminator() const {
    using enum spv::Op;
    return is(OpBranch, OpBranchConditional, OpSwitch, OpReturn, OpReturnValue, OpUnreachable,
              OpKill, OpTerminateInvocation, OpIgnoreIntersectionKHR, OpTerminateRayKHR,
              OpEmitMeshTasksEXT, op_abort);
  }

 private:
  friend class Block;
  friend class Module;
  friend class UseLists;

  Instruction(Module& module, spv::Op op, Id result_type, Operands initial,
              std::pmr::memory_resource* arena)
      : opcode(op), type(result_type), operands(initial, arena), module_(&module) {}

  [[noreturn]] void throw_missing_operand(size_t index) const;

  bool is_removed_ = false;
  Id result_ = Id::none;
  Module* module_;
  Block* block_ = nullptr;
  uint32_t last_query_ = 0;  // Lets UseLists drop repeats in linear time.
};

// "%12"
std::string to_string(Id id);

// "%12 = OpIAdd", for messages.
std::string to_string(const Instruction& instruction);

}  // namespace downshift::ir
