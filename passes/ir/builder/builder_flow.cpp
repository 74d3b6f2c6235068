// The builder's structured control flow.

#include "passes/ir/builder/builder.h"

namespace downshift::ir {

using spv::Op;

// Cuts the builder's block in two, so that new blocks can go between the halves. The builder is
// left at the end of the first half.
class Builder::Detour {
 public:
  explicit Detour(Builder& builder)
      : b_(builder), rest_(*builder.block_), resume_at_(builder.position_) {
    if (resume_at_ && rest_.is_loop_header()) {
      const bool is_at_end = resume_at_ == rest_.merge() || resume_at_ == rest_.last();
      rest_.leave_loop_header();
      resume_at_ = is_at_end ? rest_.last() : resume_at_;
    }
    b_.move_to(rest_.split_before(resume_at_));
  }

  Block& add_block() const { return b_.module().add_block(b_.function(), &rest_); }
  Block& rest() const { return rest_; }

  // Ends the current block with a branch to `target`, and returns it for use in a phi.
  Id branch_to(const Block& target) const {
    b_.emit(Op::OpBranch, {target.id()});
    return b_.block().id();
  }

  void rejoin() const { b_.move_to(rest_, resume_at_); }

 private:
  Builder& b_;
  Block& rest_;
  Instruction* resume_at_;
};

void Builder::if_then(Value condition, FunctionRef<void()> then) {
  const Detour detour(*this);
  Block& taken = detour.add_block();
  emit(Op::OpSelectionMerge, {detour.rest().id(), spv::SelectionControlMask::MaskNone});
  emit(Op::OpBranchConditional, {condition, taken.id(), detour.rest().id()});

  move_to(taken);
  then();
  detour.branch_to(detour.rest());
  detour.rejoin();
}

Value Builder::if_else(Value condition, FunctionRef<Value()> then, FunctionRef<Value()> otherwise) {
  const Detour detour(*this);
  Block& taken = detour.add_block();
  Block& not_taken = detour.add_block();
  emit(Op::OpSelectionMerge, {detour.rest().id(), spv::SelectionControlMask::MaskNone});
  emit(Op::OpBranchConditional, {condition, taken.id(), not_taken.id()});

  move_to(taken);
  const Value yes = then();
  const Id from_yes = detour.branch_to(detour.rest());
  move_to(not_taken);
  const Value no = otherwise();
  const Id from_no = detour.branch_to(detour.rest());

  detour.rejoin();
  return emit(Op::OpPhi, yes.type(), {yes, from_yes, no, from_no});
}

std::vector<Value> Builder::while_loop(Values initial, FunctionRef<Value(Values)> condition,
                                       FunctionRef<std::vector<Value>(Values)> body) {
  const Detour detour(*this);
  Block& header = detour.add_block();
  Block& test = detour.add_block();
  Block& repeated = detour.add_block();
  Block& latch = detour.add_block();
  const Id from_outside = detour.branch_to(header);

  move_to(header);
  std::vector<Value> carried;
  for (const Value& first : initial) {
    carried.push_back(emit(Op::OpPhi, first.type(), {first, from_outside}));
  }
  emit(Op::OpLoopMerge, {detour.rest().id(), latch.id(), spv::LoopControlMask::MaskNone});
  detour.branch_to(test);

  move_to(test);
  const Value goes_on = condition(carried);
  emit(Op::OpBranchConditional, {goes_on, repeated.id(), detour.rest().id()});

  move_to(repeated);
  const std::vector<Value> next = body(carried);
  detour.branch_to(latch);

  move_to(latch);
  const Id from_latch = detour.branch_to(header);
  for (size_t i = 0; i < carried.size(); ++i) {
    module().definition(carried[i].id()).add_operands({next.at(i), from_latch});
  }

  detour.rejoin();
  return carried;
}

std::vector<Value> Builder::for_loop(Value begin, Value end, Values initial,
                                     FunctionRef<std::vector<Value>(Value, Values)> body) {
  // The index is one more loop-carried value, after the others.
  std::vector<Value> values(initial.begin(), initial.end());
  values.push_back(begin);
  values = while_loop(
      values, [&](Values carried) { return carried.back() < end; },
      [&](Values carried) {
        std::vector<Value> next = body(carried.back(), carried.first(initial.size()));
        next.push_back(carried.back() + 1);
        return next;
      });
  values.pop_back();
  return values;
}

}  // namespace downshift::ir
