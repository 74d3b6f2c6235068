#include "passes/resize/coarsen/units.h"

#include <algorithm>

#include "passes/ir/error.h"
#include "passes/resize/coarsen/blocks.h"
#include "passes/resize/coarsen/sync_points.h"

namespace downshift::passes::resize {
namespace {

std::vector<BlockRange> divergent_constructs(const Layout& layout, const Sharing& sharing) {
  std::vector<BlockRange> ranges = layout.divergent_ranges(
      layout.all(), [&](const Instruction& branch) { return sharing.is_divergent(branch); });
  for (const BlockRange& range : ranges) {
    if (!layout.is_one_self_contained_construct(range)) {
      throw ir::Error("its control flow is not structured at block " +
                      to_string(layout[range.begin].id()));
    }
  }
  return ranges;
}

// Into its phis, its code and its branch.
void split_in_three(Block& block) {
  if (!block.is_loop_header()) {
    Instruction& end = end_of(block);
    Instruction* first = block.first_ordinary();
    cut_before(*first);
    cut_before(end);
  }
}

}  // namespace

Interface interface_of(BlockRange blocks, const Layout& layout, const Sharing& sharing) {
  Interface interface;
  const auto is_inside = [&](const Instruction* instruction) {
    return blocks.contains(layout.position_of(*instruction));
  };
  std::unordered_set<Id> seen;
  const auto note_operand = [&](ir::Operand operand, Module& module) {
    Instruction* source = operand.is_id() ? module.find(operand.id()) : nullptr;
    if (!source || sharing.is_shared(*source) || source->is(Op::OpLabel) || is_inside(source) ||
        !seen.insert(operand.id()).second) {
      return;
    }
    (source->is(Op::OpVariable) ? interface.variables : interface.inputs).push_back(source);
  };

  for (size_t position = blocks.begin; position < blocks.end; ++position) {
    for (Instruction& instruction : layout[position]) {
      for (const ir::Operand operand : instruction.operands) {
        note_operand(operand, instruction.module());
      }
      if (instruction.result() != Id::none &&
          !std::ranges::all_of(instruction.module().users(instruction.result()), is_inside)) {
        interface.outputs.push_back(&instruction);
      }
    }
  }
  return interface;
}

void split_for_units(Function& entry, const Sharing& sharing, const Shape& shape) {
  const Layout layout(entry, [&](const Instruction& one) { return crosses_slots(one, shape); });
  size_t position = 0;
  for (const BlockRange& range : divergent_constructs(layout, sharing)) {
    for (; position <= range.begin; ++position) {
      split_in_three(layout[position]);
    }
    position = range.end;
  }
  for (; position < layout.size(); ++position) {
    split_in_three(layout[position]);
  }
}

std::vector<Unit> divergent_units(const Layout& layout, Sharing& sharing, const Shape& shape) {
  std::vector<Unit> units;
  for (const BlockRange& range : divergent_constructs(layout, sharing)) {
    for (size_t position = range.begin; position < range.end; ++position) {
      sharing.forget(layout[position]);
    }
    // With a loop's preheader, and the phis of the merge block.
    const size_t begin = range.begin - (layout[range.begin].is_loop_header() ? 1 : 0);
    units.push_back({.blocks = {begin, range.end + 1}, .copies = shape.slots()});
  }
  return units;
}

}  // namespace downshift::passes::resize
