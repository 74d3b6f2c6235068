#include "passes/ir/analysis/control_divergence.h"

#include <algorithm>
#include <utility>

namespace downshift::ir {

using spv::Op;

ControlDivergence::ControlDivergence(Function& function)
    : cfg_(function), constructs_(cfg_), blocks_(function), regions_(constructs_.size()) {}

// A loop's header begins the loop, so its arrival counts outside.
Divergence ControlDivergence::within_construct(const Block& block) const {
  return block.is_loop_header() ? Divergence::none : blocks_[block].arrival;
}

Divergence ControlDivergence::at_entry(const Construct& construct) const {
  const bool is_entered_by_a_branch =
      construct.is_loop() || construct.kind == Construct::Kind::selection;
  return is_entered_by_a_branch ? blocks_[*construct.header].arrival : Divergence::none;
}

Divergence ControlDivergence::of_block(const Block& block) const {
  Divergence found = within_construct(block);
  for (const Construct* around = &constructs_.innermost(block); around; around = around->parent) {
    found = std::max({found, at_entry(*around), of_loop(*around)});
  }
  return found;
}

Divergence ControlDivergence::of_loops_left(const Block& definition, const Block& use) const {
  Divergence found = Divergence::none;
  const Construct& inside = constructs_.innermost(use);
  for (const Construct* loop = constructs_.innermost(definition).innermost_loop();
       loop && !loop->contains(inside); loop = loop->parent->innermost_loop()) {
    found = std::max(found, of_loop(*loop));
  }
  return found;
}

void ControlDivergence::add_branch(const Block& block, Divergence condition) {
  const Construct* headed = constructs_.headed_by(block);
  const bool begins_selection = headed != nullptr && !headed->is_loop();
  const Construct& from = begins_selection ? *headed : constructs_.innermost(block);
  const Divergence taken =
      begins_selection ? condition : std::max(condition, within_construct(block));

  const Successors targets = block.successors();
  for (const Block* target : targets) {
    add_edge(from, taken, target);
  }
  if (block.terminator().is(Op::OpReturn, Op::OpReturnValue)) {
    add_edge(from, taken, nullptr);
  } else if (targets.empty() && !block.terminator().is(Op::OpUnreachable)) {
    add_termination(block, Divergence::none);
  }
}

void ControlDivergence::add_termination(const Block& block, Divergence which) {
  // Those who stay go on without the others, from the middle of the block if a call ended them.
  raise(blocks_[block].arrival, which);
  const Divergence taken =
      add_edge(constructs_.innermost(block), std::max(which, within_construct(block)), nullptr);
  if (!termination_ || *termination_ < taken) {
    termination_ = taken;
    has_changed_ = true;
  }
}

// Follows an edge out through each construct that it leaves; a null target is outside them all.
// `taken` says whether those who entered `from` together all take it together.
Divergence ControlDivergence::add_edge(const Construct& from, Divergence taken,
                                       const Block* target) {
  const Construct* around = &from;
  for (; around && !(target && around->contains(constructs_.innermost(*target)));
       around = around->parent) {
    Region& region = regions_[around->index];
    if (around->is_loop()) {
      raise(region.iterations, taken);
      taken = region.iterations;
    }
    if (target && target == around->merge) {
      BlockState& merge = blocks_[*target];
      raise(merge.join, taken);
      taken = std::max(at_entry(*around), region.escape);
      if (around->parent->merge != target) {
        raise(merge.arrival, taken);
        return taken;
      }
    } else {
      raise(region.escape, taken);
      taken = std::max(taken, at_entry(*around));
    }
  }

  const bool is_back_edge = around != nullptr && around->is_loop() && around->header == target;
  if (target && !is_back_edge) {
    BlockState& next = blocks_[*target];
    raise(next.arrival, taken);
    raise(next.join, taken);
  }
  return taken;
}

void ControlDivergence::raise(Divergence& known, Divergence found) {
  has_changed_ = has_changed_ || found > known;
  known = std::max(known, found);
}

bool ControlDivergence::take_change() {
  return std::exchange(has_changed_, false);
}

}  // namespace downshift::ir
