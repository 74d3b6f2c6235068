#include "passes/resize/coarsen/masked_loops.h"

#include <algorithm>

#include "passes/ir/analysis/pointers.h"
#include "passes/ir/constants.h"
#include "passes/resize/coarsen/blocks.h"
#include "passes/resize/coarsen/storable.h"
#include "passes/resize/coarsen/sync_points.h"
#include "passes/resize/coarsen/units.h"
#include "passes/subgroup/operations.h"

namespace downshift::passes::resize {
namespace {

// The blocks after `before`, up to and including `last`, which are to run only under `condition`.
struct Guard {
  Block* before;
  const Block* last;
  Id condition;
};

// What a loop needs, found while the layout is still true.
struct LoopToMask {
  BlockRange blocks;
  std::vector<BlockRange> divergent;  // The constructs in it that are.
  // Where shared code uses a value that only the slots which get to the loop have.
  std::vector<std::pair<Instruction*, size_t>> inputs;
};

class LoopFinder {
 public:
  LoopFinder(const Layout& layout, size_t range_start, const Sharing& sharing, const Slots& slots)
      : layout_(layout), range_start_(range_start), sharing_(sharing), slots_(slots) {}

  std::optional<LoopToMask> loop_at(size_t header) const {
    if (!layout_[header].is_loop_header() || !layout_.holds_sync_point(header) ||
        !layout_.is_closed(header)) {
      return std::nullopt;
    }
    LoopToMask loop{layout_.construct_at(header)};
    loop.divergent = layout_.divergent_ranges(
        loop.blocks, [&](const Instruction& branch) { return sharing_.is_divergent(branch); });
    if (!std::ranges::all_of(loop.divergent, [&](BlockRange one) { return can_guard(one); })) {
      return std::nullopt;
    }
    for (size_t position = header; position < loop.blocks.end; ++position) {
      for (Instruction& user : layout_[position]) {
        if (!note_inputs(user, loop)) {
          return std::nullopt;
        }
      }
    }
    return loop;
  }

 private:
  bool can_guard(BlockRange construct) const {
    const auto is_shared = [&](const Instruction* value) { return sharing_.is_shared(*value); };
    return layout_.is_one_self_contained_construct(construct) &&
           std::ranges::none_of(
               interface_of({construct.begin + 1, construct.end + 1}, layout_, sharing_).outputs,
               [&](const Instruction* value) {
                 return is_shared(value) &&
                        (value->is(Op::OpPhi) || construct.contains(layout_.position_of(*value)));
               });
  }

  // The operands that all lanes must have, as opposed to the active ones.
  BlockRange shared_operands_of(const Instruction& user) const {
    if (user.is(Op::OpBranchConditional, Op::OpSwitch)) {
      return {0, sharing_.is_divergent(user) ? 0U : 1U};
    }
    if (!sharing_.is_shared(user)) {
      return {0, 0};
    }
    if (is_sync_point(user, slots_.shape())) {
      return {2, user.is(Op::OpGroupNonUniformShuffle) ? 3U : 2U};
    }
    return {0, user.operands.size()};
  }

  // False if some value cannot be given to all lanes.
  bool note_inputs(Instruction& user, LoopToMask& loop) const {
    const auto is_before = [&](const Instruction& value) {
      return layout_.position_of(value) <= range_start_;
    };
    const auto is_at_hand = [&](const Instruction& value) {
      return is_before(value) && sharing_.is_shared(value);
    };
    const auto [first, end] = shared_operands_of(user);
    for (size_t i = first; i < end; ++i) {
      Instruction* source = user.operands[i].is_id() ? user.module().find(user.id(i)) : nullptr;
      if (!source || !source->block() || source->is(Op::OpLabel)) {
        continue;
      }
      if (!sharing_.is_shared(*source)) {
        return false;
      }
      if (layout_.position_of(*source) >= loop.blocks.begin) {
        continue;
      }
      if (is_cheap_to_remake(*source, slots_, is_at_hand)) {
        hoist(*source, end_of(layout_[range_start_]), is_before);
      } else if (can_broadcast(Type(user.module(), source->type))) {
        loop.inputs.emplace_back(&user, i);
      } else {
        return false;
      }
    }
    return !sharing_.is_shared(user) || !has_effect(user);
  }

  // Other widths take a feature that the application may not have enabled.
  static bool can_broadcast(Type type) {
    return type.is_bool() || (type.scalar().is_scalar() && type.width() == 32);
  }

  const Layout& layout_;
  size_t range_start_;
  const Sharing& sharing_;
  const Slots& slots_;
};

// Cuts blocks from the first to the last, so that no cut disturbs an earlier one.
class LoopMasker {
 public:
  LoopMasker(const Layout& layout, const Sharing& sharing, const Slots& slots)
      : layout_(layout), sharing_(sharing), slots_(slots) {}

  void cut(const LoopToMask& loop) {
    Instruction& way_in = layout_[loop.blocks.begin - 1].terminator();
    broadcast_inputs(loop, way_in);
    cut_before(way_in);
    Builder b = Builder::before(way_in);
    mask_ = b.emit(Op::OpCopyObject, b.boolean(), {b.one(b.boolean())}).id();
    const Id is_wanted = in_any_slot(b.value(mask_)).id();
    Block& before = cut_before(way_in);

    auto divergent = loop.divergent.begin();
    for (size_t position = loop.blocks.begin; position < loop.blocks.end; ++position) {
      cut_around_effects(layout_[position]);
      if (divergent != loop.divergent.end() && position == start_of(*divergent)) {
        Block& entering = cut_before(end_of(layout_[position]));
        guards_.push_back({&entering, &cut_after_phis(divergent->end), mask_});
        position = divergent++->end - 1;
      }
    }
    guards_.push_back({&before, &cut_after_phis(loop.blocks.end), is_wanted});
    cut_after_phis(loop.blocks.end);  // The merge block of that guard ends the loop's region.
  }

  void finish(Function& entry) {
    localize_handles(entry);
    const Layout layout(entry, [](const Instruction&) { return false; });
    for (const Guard& guard : guards_) {
      add_branch(guard, layout);
    }
    for (const auto& [sync_point, mask] : sync_points_) {
      predicate(*sync_point, mask, slots_);
    }
  }

 private:
  // A loop starts with the branch that ends its preheader.
  size_t start_of(BlockRange construct) const {
    return construct.begin - (layout_[construct.begin].is_loop_header() ? 1 : 0);
  }

  Block& cut_after_phis(size_t position) const {
    return cut_before(*layout_[position].first_ordinary());
  }

  static void broadcast_inputs(const LoopToMask& loop, Instruction& way_in) {
    std::unordered_map<Id, Id> for_all_lanes;
    for (const auto& [user, operand] : loop.inputs) {
      const auto [known, is_new] = for_all_lanes.try_emplace(user->id(operand));
      if (is_new) {
        cut_before(way_in);
        Builder b = Builder::before(way_in);
        known->second = subgroup::broadcast_first(b.value(known->first)).id();
        cut_before(way_in);
      }
      user->set_operand(operand, known->second);
    }
  }

  bool needs_guard(const Instruction& instruction) const {
    return !sharing_.is_shared(instruction) && !instruction.is(Op::OpPhi) &&
           !is_annotation(instruction) && !is_access_chain(instruction) &&
           !is_harmless(instruction, slots_);
  }

  // One guard takes in as much as it can. Shared code must stay outside it.
  void cut_around_effects(Block& block) {
    Instruction* first = nullptr;
    Instruction* last = nullptr;
    const auto close = [&] {
      if (first) {
        Block& before = cut_before(*std::exchange(first, nullptr));
        guards_.push_back({&before, &cut_before(*last->next()), mask_});
      }
    };
    for (Instruction& instruction : block) {
      if (is_sync_point(instruction, slots_.shape())) {
        sync_points_.emplace_back(&instruction, mask_);
      } else if (instruction.is_terminator()) {
        close();
      } else if (needs_guard(instruction)) {
        first = first ? first : &instruction;
        last = &instruction;
      } else if (first && sharing_.is_shared(instruction)) {
        can_move(instruction, true) ? void(block.insert_before(first, instruction)) : close();
      }
    }
  }

  void add_branch(const Guard& guard, const Layout& layout) const {
    const BlockRange blocks = {layout.position_of(*guard.before) + 1,
                               layout.position_of(*guard.last) + 1};
    Block& after = layout[blocks.end];
    Module& module = after.function().module();
    for (const Instruction* output : interface_of(blocks, layout, sharing_).outputs) {
      std::vector<Instruction*> users = module.users(output->result());
      std::erase_if(users, [&](const Instruction* user) {
        return blocks.contains(layout.position_of(*user));
      });
      const Type type(module, output->type);
      Builder b = Builder::before(guard.last->terminator());
      const Value made = copy_as(b.value(output->result()), storable_form(type));
      b.move_to(after, after.first_ordinary());
      const Value merged =
          b.emit(Op::OpPhi, made.type(),
                 {made, guard.last->id(), undefined(made.type()), guard.before->id()});
      const Id outside = copy_as(merged, type).id();
      for (Instruction* user : users) {
        user->map_ids([&](Id id) { return id == output->result() ? outside : id; });
      }
    }
    Instruction& branch = guard.before->terminator();
    Builder::before(branch).emit(Op::OpSelectionMerge,
                                 {after.id(), spv::SelectionControlMask::MaskNone});
    branch.become(Op::OpBranchConditional, {guard.condition, branch.id(0), after.id()});
  }

  const Layout& layout_;
  const Sharing& sharing_;
  const Slots& slots_;
  Id mask_ = Id::none;  // Of the loop that is being cut.
  std::vector<Guard> guards_;
  std::vector<std::pair<Instruction*, Id>> sync_points_;
};

}  // namespace

void mask_uniform_loops(const Layout& layout, std::span<const BlockRange> ranges,
                        const Sharing& sharing, const Slots& slots) {
  // A broadcast does not reach from one round to another.
  if (!slots.shape().is_widened() || slots.shape().rounds > 1) {
    return;
  }
  std::vector<LoopToMask> loops;
  for (const BlockRange& range : ranges) {
    const LoopFinder finder(layout, range.begin, sharing, slots);
    for (size_t position = range.begin + 2; position < range.end; ++position) {
      if (std::optional<LoopToMask> loop = finder.loop_at(position)) {
        position = loop->blocks.end - 1;
        loops.push_back(std::move(*loop));
      }
    }
  }
  if (!loops.empty()) {
    LoopMasker masker(layout, sharing, slots);
    std::ranges::for_each(loops, [&](const LoopToMask& loop) { masker.cut(loop); });
    masker.finish(layout[0].function());
  }
}

Instruction* mask_tested_in(const Block& block) {
  const Instruction* vote = block.merge() ? block.merge()->previous() : nullptr;
  return vote && is_vote_of_all_slots(*vote) ? &vote->module().definition(vote->id(1)) : nullptr;
}

}  // namespace downshift::passes::resize
