#include "passes/ir/function.h"

#include <algorithm>
#include <utility>

#include "passes/ir/error.h"
#include "passes/ir/module.h"

namespace downshift::ir {

using spv::Op;

// Sorted by id, not by address, so that output does not depend on the allocator.
Successors::Successors(const Instruction& terminator) {
  const Module& module = terminator.module();
  if (terminator.is(Op::OpBranch)) {
    few_[size_++] = &module.block(terminator.id(0));
  } else if (terminator.is(Op::OpBranchConditional)) {
    const auto [low, high] = std::minmax({terminator.id(1), terminator.id(2)});
    few_ = {&module.block(low), &module.block(high)};
    size_ = low == high ? 1 : 2;
  } else if (terminator.is(Op::OpSwitch)) {
    for (Operand operand : terminator.operands_from(1)) {
      if (operand.is_id()) {
        many_.push_back(&module.block(operand.id()));
      }
    }
    std::ranges::sort(many_, {}, &Block::id);
    many_.erase(std::ranges::unique(many_).begin(), many_.end());
    size_ = many_.size();
  }
}

Block::Block(Function& function, Instruction& label)
    : function_(&function), label_(&label), number_(function.block_number_bound_++) {
  label.block_ = this;
}

Instruction* Block::first_ordinary() const {
  Instruction* found = first();
  for (Instruction& instruction : *this) {
    if (instruction.is(Op::OpPhi, Op::OpVariable, Op::OpUntypedVariableKHR)) {
      found = instruction.next();
    } else if (!instruction.is(Op::OpLine, Op::OpNoLine, Op::OpExtInst)) {
      break;  // Only debug information can stand between phis or variables.
    }
  }
  return found;
}

Instruction& Block::throw_open() const {
  throw Error("block " + to_string(id()) + " does not end in a branch or a return");
}

Instruction& Block::insert_before(Instruction* position, Instruction& instruction) {
  if (instruction.block_) {
    instruction.block_->instructions_.remove(instruction);
  }
  instruction.block_ = this;
  return instructions_.insert_before(position, instruction);
}

void Block::move_to(Function& function) {
  function_->blocks.remove(*this);
  function_ = &function;
  number_ = function.block_number_bound_++;
  function.blocks.push_back(*this);
}

Block& Block::leave_loop_header() {
  Module& module = function_->module();
  const auto add_branch = [&](Block& from, const Block& to) {
    from.push_back(module.make(Op::OpBranch, Id::none, Id::none, {to.id()}));
  };

  Instruction& loop = *merge();
  Block& header = split_before(first_ordinary());
  header.push_back(loop);
  add_branch(header, *this);

  // A loop of one block was its own continue target. It gets a real one, at the very end.
  if (loop.id(1) == header.id()) {
    Block& latch = module.add_block(*function_, next());
    latch.push_back(terminator());
    loop.set_operand(1, latch.id());
    for (const Block* target : latch.successors()) {
      target->replace_predecessor(id(), latch.id());
    }
    add_branch(*this, latch);
  }
  return header;
}

void Block::replace_predecessor(Id old_label, Id new_label) const {
  const Instruction* end = first_ordinary();
  for (Instruction* phi = first(); phi != end; phi = phi->next()) {
    phi->map_ids([&](Id id) { return id == old_label ? new_label : id; });
  }
}

// The first half moves, not the second, so splitting a long block again and again from the top down
// takes linear time.
Block& Block::split_before(Instruction* position) {
  Block& head = function_->module().add_block(*function_, this);
  std::swap(head.label_, label_);
  head.label_->block_ = &head;
  label_->block_ = this;
  while (first() != position) {
    head.push_back(*first());
  }

  if (position) {
    for (const Block* target : successors()) {
      target->replace_predecessor(head.id(), id());
    }
  }
  return head;
}

ExecutionMode* EntryPoint::find_mode(spv::ExecutionMode mode) {
  const auto found = std::ranges::find(modes, mode, &ExecutionMode::mode);
  return found == modes.end() ? nullptr : &*found;
}

Instruction& Function::declaration() const {
  return module_->definition(id_);
}

std::vector<Instruction*> Function::parameters() const {
  std::vector<Instruction*> found;
  for (Instruction& instruction : head) {
    if (instruction.is(Op::OpFunctionParameter)) {
      found.push_back(&instruction);
    }
  }
  return found;
}

Block& Function::entry_block() const {
  if (blocks.empty()) {
    throw Error("function " + to_string(id()) + " has no body");
  }
  return *blocks.first();
}

}  // namespace downshift::ir
