#include "passes/ir/instruction.h"

#include <algorithm>

#include "passes/ir/error.h"
#include "passes/ir/module.h"

namespace downshift::ir {

using spv::Op;

bool Instruction::is_from_set(std::string_view prefix) const {
  return starts_with(module_->definition(id(0)).operands, prefix);
}

bool Instruction::uses(Id id) const {
  return std::ranges::find(operands, Operand(id)) != operands.end();
}

void Instruction::set_operand(size_t index, Operand operand) {
  if (index >= operands.size()) {
    throw_missing_operand(index);
  }
  if (operands[index] != operand) {
    operands.words_[index] = operand;
    module_->note_edit(*this, operand.is_id() ? operand.id() : Id::none);
  }
}

void Instruction::add_operands(Operands more) {
  const std::vector<Operand> copy(
      more.begin(), more.end());  // `more` may be a view of this instruction's own operands.
  for (Operand operand : copy) {
    operands.words_.push_back(operand);
    module_->note_edit(*this, operand.is_id() ? operand.id() : Id::none);
  }
}

void Instruction::remove_operands(size_t first, size_t count) {
  if (first + count > operands.size()) {
    throw_missing_operand(first + count - 1);
  }
  const auto start = operands.words_.begin() + static_cast<ptrdiff_t>(first);
  operands.words_.erase(start, start + static_cast<ptrdiff_t>(count));
}

void Instruction::become(Op new_opcode, Operands new_operands) {
  opcode = new_opcode;
  // The new operands may be a view of the old ones.
  operands.words_ = std::pmr::vector<Operand>(new_operands.begin(), new_operands.end(),
                                              operands.words_.get_allocator());
  module_->note_edit(*this, Id::none);
}

void Instruction::throw_missing_operand(size_t index) const {
  throw Error("operand " + std::to_string(index) + " of " + to_string(*this) +
              " is missing or of the wrong kind");
}

std::string to_string(Id id) {
  return '%' + std::to_string(static_cast<uint32_t>(id));
}

std::string to_string(const Instruction& instruction) {
  const char* name = spv::OpToString(instruction.opcode);
  return instruction.result() == Id::none ? name : to_string(instruction.result()) + " = " + name;
}

}  // namespace downshift::ir
