#include "passes/ir/function.h"

#include <algorithm>
#include <utility>

#include "passes/ir/error.h"
#include "passes/ir/module.h"

namespace downshift::ir {

using spv::Op;

Block::Block(Function& function, Instruction& label) : function_(&function), label_(&label) {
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

Instruction& Block::terminator() const {
  if (!last() || !last()->is_terminator()) {
    throw Error("block " + to_string(id()) + " does not end in a branch or a return");
  }
  return *last();
}

Instruction* Block::merge() const {
  Instruction* before = terminator().previous();
  return before && before->is(Op::OpSelectionMerge, Op::OpLoopMerge) ? before : nullptr;
}

std::vector<Block*> Block::successors() const {
  const Instruction& branch = terminator();
  std::vector<Block*> targets;
  if (branch.is(Op::OpBranch, Op::OpBranchConditional, Op::OpSwitch)) {
    const size_t conditions = branch.is(Op::OpBranch) ? 0 : 1;
    for (Operand operand : branch.operands_from(conditions)) {
      if (operand.is_id()) {
        targets.push_back(&function_->module().block(operand.id()));
      }
    }
    // By id, not by address, so that output does not depend on the allocator.
    std::ranges::sort(targets, {}, &Block::id);
    targets.erase(std::ranges::unique(targets).begin(), targets.end());
  }
  return targets;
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
  function.blocks.push_back(*this);
}

bool Block::is_loop_header() const {
  return merge() != nullptr && merge()->is(Op::OpLoopMerge);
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
  const std::vector<Block*> targets = position ? successors() : std::vector<Block*>();

  Block& head = function_->module().add_block(*function_, this);
  std::swap(head.label_, label_);
  head.label_->block_ = &head;
  label_->block_ = this;
  while (first() != position) {
    head.push_back(*first());
  }

  for (Block* target : targets) {
    (target == this ? head : *target).replace_predecessor(head.id(), id());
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
