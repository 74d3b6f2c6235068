#include "passes/resize/coarsen/speculate.h"

#include <algorithm>

#include "passes/resize/coarsen/blocks.h"
#include "passes/resize/coarsen/cost.h"

namespace downshift::passes::resize {
namespace {

bool is_undefined(Module& module, Id value) {
  return module.definition(value).is(Op::OpUndef);
}

// An `if` whose arms are each one block, or missing.
struct Diamond {
  Block& header;
  Block& merge;
  std::vector<Block*> arms;
  Id last_if_true;  // The block from which the true side comes to the merge.
};

// Joins the blocks that flattening has left in its arms.
std::optional<Diamond> diamond_at(Block& header) {
  const Instruction& branch = header.terminator();
  if (!header.merge() || header.is_loop_header() || !branch.is(Op::OpBranchConditional)) {
    return std::nullopt;
  }
  Block& merge = header.function().module().block(header.merge()->id(0));
  for (Block* arm : header.successors()) {
    if (arm != &merge && !arm->merge()) {
      join_successors(*arm);
    }
  }
  const ir::Successors targets = header.successors();
  Diamond diamond{header,
                  merge,
                  {targets.begin(), targets.end()},
                  branch.id(1) == merge.id() ? header.id() : branch.id(1)};
  std::erase(diamond.arms, &merge);
  const bool is_simple = std::ranges::all_of(diamond.arms, [&](const Block* arm) {
    return !arm->merge() && arm->terminator().is(Op::OpBranch) &&
           arm->terminator().id(0) == merge.id();
  });
  const auto is_selectable = [](const Instruction& phi) {
    return !phi.is(Op::OpPhi) ||
           (phi.operands.size() == 4 && Type(phi.module(), phi.type).scalar().is_scalar());
  };
  return is_simple && !merge.is_loop_header() && std::ranges::all_of(merge, is_selectable)
             ? std::optional(diamond)
             : std::nullopt;
}

bool is_worth_flattening(const Diamond& diamond, const CostModel& model, const Slots& slots) {
  double cost = 0;
  for (const Block* arm : diamond.arms) {
    for (const Instruction& instruction : *arm) {
      if (!instruction.is_terminator() && !is_annotation(instruction) &&
          !is_harmless(instruction, slots)) {
        return false;
      }
      cost += model.of(instruction);
    }
  }
  return cost <= 2 * CostModel::branch;
}

Id selected_for(const Instruction& phi, const Diamond& diamond, Builder& b) {
  const size_t if_true = phi.id(1) == diamond.last_if_true ? 0 : 2;
  const Id yes = phi.id(if_true);
  const Id no = phi.id(2 - if_true);
  if (is_undefined(b.module(), yes) || is_undefined(b.module(), no)) {
    return is_undefined(b.module(), yes) ? no : yes;
  }
  return select(b.value(diamond.header.terminator().id(0)), b.value(yes), b.value(no)).id();
}

void flatten(const Diamond& diamond) {
  Block& header = diamond.header;
  Module& module = header.function().module();
  Instruction& end = *header.merge();
  for (Block* arm : diamond.arms) {
    module.remove(arm->terminator());
    std::ranges::for_each(*arm, [&](Instruction& one) { header.insert_before(&end, one); });
  }
  Builder b = Builder::before(end);
  for (Instruction& phi : diamond.merge) {
    if (phi.is(Op::OpPhi)) {
      module.replace_all_uses(phi.result(), selected_for(phi, diamond, b));
      module.remove(phi);
    }
  }
  std::ranges::for_each(diamond.arms, [&](Block* arm) { module.remove(*arm); });
  module.remove(end);
  header.terminator().become(Op::OpBranch, {diamond.merge.id()});
}

// Inner ones first, which may leave the outer ones simple.
void flatten_short_selections(Function& entry, const Sharing& sharing, const Slots& slots) {
  const CostModel model(entry, slots.shape());
  for (Block* block = entry.blocks.last(); block; block = block->previous()) {
    const std::optional<Diamond> diamond = diamond_at(*block);
    if (diamond && sharing.is_divergent(block->terminator()) &&
        is_worth_flattening(*diamond, model, slots)) {
      flatten(*diamond);
    }
  }
}

// The one value that a phi gets if all its others are undefined, or null.
Instruction* only_defined_source(const Instruction& phi) {
  Module& module = phi.module();
  if (!phi.is(Op::OpPhi) || phi.operands.size() != 4 ||
      is_undefined(module, phi.id(0)) == is_undefined(module, phi.id(2))) {
    return nullptr;
  }
  return &module.definition(phi.id(is_undefined(module, phi.id(0)) ? 2 : 0));
}

void hoist_cheap_results(Function& entry, const Slots& slots) {
  Module& module = entry.module();
  const Layout layout(entry, [](const Instruction&) { return false; });
  for (size_t position = 0; position < layout.size(); ++position) {
    const Block& header = layout[position];
    if (header.is_loop_header() || !layout.is_self_contained(position)) {
      continue;
    }
    const auto is_before = [&](const Instruction& value) {
      return layout.position_of(value) <= position;
    };
    for (Instruction& phi : layout[layout.construct_at(position).end]) {
      Instruction* source = only_defined_source(phi);
      if (source && is_cheap_to_remake(*source, slots, is_before)) {
        hoist(*source, end_of(header), is_before);
        module.replace_all_uses(phi.result(), source->result());
        module.remove(phi);
      }
    }
  }
}

}  // namespace

void speculate(Function& entry, const Sharing& sharing, const Slots& slots) {
  join_straight_blocks(entry);
  flatten_short_selections(entry, sharing, slots);
  join_straight_blocks(entry);
  hoist_cheap_results(entry, slots);
}

}  // namespace downshift::passes::resize
