#pragma once

#include <array>
#include <string>
#include <vector>

#include "passes/ir/instruction.h"

namespace downshift::ir {

class Function;
class Module;

// The blocks that a branch leads to, each once. Only a switch allocates.
class Successors {
 public:
  explicit Successors(const Instruction& terminator);

  Block* const* begin() const { return many_.empty() ? few_.data() : many_.data(); }
  Block* const* end() const { return begin() + size_; }
  bool empty() const { return size_ == 0; }

 private:
  std::array<Block*, 2> few_ = {};
  std::vector<Block*> many_;
  size_t size_ = 0;
};

// A basic block. Iterating over it gives its instructions, without the label.
class Block : public ListNode<Block> {
 public:
  Id id() const { return label_->result(); }
  Function& function() const { return *function_; }
  // Tells the blocks of a function apart, and is small enough to index a BlockMap.
  uint32_t number() const { return number_; }

  auto begin() const { return instructions_.begin(); }
  auto end() const { return instructions_.end(); }
  Instruction* first() const { return instructions_.first(); }
  Instruction* last() const { return instructions_.last(); }

  // The first instruction after the phis or variables, or null in a block that is still open.
  Instruction* first_ordinary() const;
  Instruction& terminator() const {
    return last() && last()->is_terminator() ? *last() : throw_open();
  }
  // Its OpSelectionMerge or OpLoopMerge, if any.
  Instruction* merge() const {
    Instruction* before = terminator().previous();
    return before && before->is(spv::Op::OpSelectionMerge, spv::Op::OpLoopMerge) ? before : nullptr;
  }
  Successors successors() const { return Successors(terminator()); }

  // Both take an instruction that is new or in another place. A null `position` is the end.
  Instruction& insert_before(Instruction* position, Instruction& instruction);
  Instruction& push_back(Instruction& instruction) { return insert_before(nullptr, instruction); }

  // Moves this block to the end of another function.
  void move_to(Function& function);

  // Leaves a loop header with nothing but its phis and its OpLoopMerge, which must stay together,
  // and returns it. This block keeps the rest, as the start of the loop's body.
  Block& leave_loop_header();
  bool is_loop_header() const { return merge() != nullptr && merge()->is(spv::Op::OpLoopMerge); }

  // Updates the phis, for a branch to this block that has moved to another one.
  void replace_predecessor(Id old_label, Id new_label) const;

  // Moves everything before `position` to a new block, which takes over the label and is returned
  // without a terminator. This block gets a new label, and the phis of its successors follow.
  Block& split_before(Instruction* position);

 private:
  friend class Module;

  Block(Function& function, Instruction& label);

  [[noreturn]] Instruction& throw_open() const;

  Function* function_;
  Instruction* label_;
  uint32_t number_;
  List<Instruction> instructions_;
};

struct ExecutionMode {
  spv::ExecutionMode mode;
  std::vector<Operand> operands;
};

struct EntryPoint {
  spv::ExecutionModel model;
  std::string name;
  Id function;
  std::vector<Id> interface;  // Variables that have been removed are left out when it is written.
  std::vector<ExecutionMode> modes;

  ExecutionMode* find_mode(spv::ExecutionMode mode);
};

class Function : public ListNode<Function> {
 public:
  // What comes before the first block: OpFunction, the parameters and any line information.
  List<Instruction> head;
  List<Block> blocks;

  // The one entry point that calls this function. Reading a module copies any that are shared, so
  // a pass always knows which stage it is emitting code for.
  EntryPoint* entry_point = nullptr;

  Module& module() const { return *module_; }
  Instruction& declaration() const;  // Its OpFunction.
  Id id() const { return id_; }
  std::vector<Instruction*> parameters() const;
  Block& entry_block() const;
  uint32_t block_number_bound() const { return block_number_bound_; }

 private:
  friend class Block;
  friend class Module;

  Function(Module& module, Id id) : module_(&module), id_(id) {}

  Module* module_;
  Id id_;
  uint32_t block_number_bound_ = 0;
};

}  // namespace downshift::ir
