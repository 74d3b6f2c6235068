#include "passes/resize/coarsen/schedule.h"

#include <algorithm>
#include <list>
#include <ranges>

#include "passes/ir/constants.h"
#include "passes/ir/error.h"
#include "passes/resize/coarsen/blocks.h"
#include "passes/resize/coarsen/live_values.h"
#include "passes/resize/coarsen/masked_loops.h"
#include "passes/resize/coarsen/sync_points.h"

namespace downshift::passes::resize {
namespace {

// For each sync point that not all invocations reach: whether this one is there.
using ActiveTests = std::unordered_map<const Instruction*, Id>;

// Schedules one range, in two steps because the second makes the layout stale.
class RangeScheduler {
 public:
  RangeScheduler(const Layout& layout, BlockRange range, Sharing& sharing, const Slots& slots)
      : module_(layout[0].function().module()),
        layout_(layout),
        regions_(layout, range),
        exit_(module_.add_block(layout[0].function(), layout[range.begin].next())) {
    Builder b = Builder::at_end(exit_);
    counter_ = b.local_variable(b.uint()).id();
    if (range.end == layout.size()) {
      b.emit(Op::OpReturn, {});
    } else {
      b.emit(Op::OpBranch, {layout[range.end].id()});
    }
    for (size_t position = range.begin + 1; position < range.end;) {
      const bool is_masked = mask_tested_in(layout[position]) != nullptr;
      sharing.forget(layout[position]);
      position = is_masked ? layout.construct_at(position).end : position + 1;
    }
    dead_ = demote_live_values(layout, regions_, exit_, sharing, slots);
    for (size_t index = 0; index < regions_.size(); ++index) {
      update_counter(index);
    }
  }

  void emit(ActiveTests& tests) {
    Block& start = layout_[regions_[0].blocks.begin];
    Builder b = Builder::at_end(start);
    reopen(b, start);
    emit_regions(b, {1, regions_.size()}, 0, tests);
    b.emit(Op::OpBranch, {exit_.id()});
  }

 private:
  Value counter_of(Builder& b, size_t region) const {
    return b.u32(static_cast<uint32_t>(regions_.counter_of(region)));
  }
  Value is_at(Builder& b, size_t region) const {
    return load(b.value(counter_)) == counter_of(b, region);
  }

  Value next_counter(Builder& b, const Instruction& branch) const {
    const auto target = [&](size_t operand) {
      return counter_of(b, regions_.index_of(module_.block(branch.id(operand))));
    };
    if (!branch.is(Op::OpBranchConditional, Op::OpSwitch)) {
      return branch.is(Op::OpBranch) ? target(0) : counter_of(b, regions_.size());
    }
    const Value selector = b.value(branch.id(0));
    Value next = target(1);
    if (branch.is(Op::OpBranchConditional)) {
      return select(selector, next, target(2));
    }
    const size_t words = selector.type().width() == 64 ? 2 : 1;
    for (size_t i = 2; i < branch.operands.size(); i += words + 1) {
      const uint64_t high = words == 2 ? branch.literal(i + 1) : 0;
      const Value matches = selector == b.constant(selector.type(), high << 32 | branch.literal(i));
      next = select(matches, target(i + words), next);
    }
    return next;
  }

  void update_counter(size_t index) {
    const Region& region = regions_[index];
    const bool shares_counter =
        region.is_sync_point || (index + 1 < regions_.size() && regions_[index + 1].is_sync_point);
    if (!shares_counter && !region.is_bypassed) {
      const Block& last = layout_[region.blocks.end - 1];
      Builder b = Builder::before(end_of(last));
      store(b.value(counter_), next_counter(b, last.terminator()));
    }
  }

  // Goes on at the end of a region, in place of its branch.
  void reopen(Builder& b, Block& last) const {
    if (!last.terminator().is(Op::OpBranch, Op::OpBranchConditional, Op::OpSwitch, Op::OpReturn,
                              Op::OpUnreachable)) {
      b.move_to(module_.add_block(b.function(), last.next()));  // The invocation really ends.
      return;
    }
    if (last.merge()) {
      module_.remove(*last.merge());
    }
    module_.remove(last.terminator());
    b.move_to(last);
  }

  void splice(Builder& b, BlockRange blocks) const {
    b.emit(Op::OpBranch, {layout_[blocks.begin].id()});
    Block* previous = &b.block();
    for (size_t position = blocks.begin; position < blocks.end; ++position) {
      Block& block = layout_[position];
      b.function().blocks.remove(block);
      previous = &b.function().blocks.insert_before(previous->next(), block);
    }
    reopen(b, *previous);
  }

  static void store_undefined(Builder& b, const std::vector<Id>& variables) {
    for (const Id variable : variables) {
      const Value pointer = b.value(variable);
      store(pointer, b.value(undefined(pointer.type().pointee())));
    }
  }

  void emit_region(Builder& b, size_t index, ActiveTests& tests) const {
    const Region& region = regions_[index];
    Block& first = layout_[region.blocks.begin];
    store_undefined(b, dead_[index].before_region);
    if (region.is_bypassed) {
      module_.remove(first);
      return;
    }
    if (first.is_loop_header()) {  // A loop that stays starts at its preheader.
      module_.remove(*first.merge());
    }
    if (Instruction* mask = mask_tested_in(first)) {
      mask->set_operand(0, region.is_certain ? b.one(b.boolean()) : is_at(b, index));
    } else if (region.is_sync_point && !region.is_certain) {
      tests[first.terminator().previous()] = is_at(b, index).id();
    }
    const auto has_code = [&](size_t position) {
      return !layout_[position].first()->is(Op::OpBranch);
    };
    if (region.is_certain || region.is_sync_point ||
        std::ranges::none_of(std::views::iota(region.blocks.begin, region.blocks.end), has_code)) {
      splice(b, region.blocks);
    } else {
      b.if_then(is_at(b, index), [&] { splice(b, region.blocks); });
    }
  }

  // Without a sync point, each invocation can go round a loop by itself.
  void emit_loop(Builder& b, size_t header, uint32_t depth, ActiveTests& tests) const {
    if (depth >= ir::max_nesting) {
      throw ir::Error("its loops are nested more than " + std::to_string(ir::max_nesting) +
                      " deep");
    }
    store_undefined(b, dead_[header].before_loop);
    const bool is_joint = layout_.holds_sync_point(regions_[header].blocks.begin);
    b.while_loop(
        {}, [&](ir::Values) { return is_joint ? in_any_slot(is_at(b, header)) : is_at(b, header); },
        [&](ir::Values) {
          emit_region(b, header, tests);
          emit_regions(b, {header + 1, *regions_[header].loop_end}, depth + 1, tests);
          return std::vector<Value>();
        });
  }

  void emit_regions(Builder& b, BlockRange indices, uint32_t depth, ActiveTests& tests) const {
    for (size_t index = indices.begin; index < indices.end;
         index = regions_[index].loop_end.value_or(index + 1)) {
      if (regions_[index].loop_end) {
        emit_loop(b, index, depth, tests);
      } else {
        emit_region(b, index, tests);
      }
    }
  }

  Module& module_;
  const Layout& layout_;
  Regions regions_;
  Block& exit_;
  Id counter_;
  std::vector<DeadVariables> dead_;
};

std::vector<BlockRange> ranges_to_schedule(const Layout& layout, const Sharing& sharing) {
  std::vector<BlockRange> ranges = layout.divergent_ranges(
      layout.all(), [&](const Instruction& branch) { return sharing.is_divergent(branch); });
  std::erase_if(ranges,
                [&](BlockRange one) { return layout.is_one_self_contained_construct(one); });
  for (BlockRange& range : ranges) {
    range.begin -= layout[range.begin].is_loop_header() ? 1U : 0U;  // From its preheader.
  }
  return ranges;
}

}  // namespace

bool is_scheduled(Function& entry, const Sharing& sharing, const Shape& shape) {
  const Layout layout(entry, [&](const Instruction& one) { return crosses_slots(one, shape); });
  return ranges_to_schedule(layout, sharing).empty();
}

void schedule(Function& entry, Sharing& sharing, const Slots& slots) {
  const auto is_sync = [&](const Instruction& one) { return is_sync_point(one, slots.shape()); };
  const Layout original(entry, is_sync);
  mask_uniform_loops(original, ranges_to_schedule(original, sharing), sharing, slots);

  const std::vector<Instruction*> sync_points = sync_points_in(entry, slots.shape());
  const Layout layout(entry, is_sync);
  std::list<RangeScheduler> schedulers;
  for (const BlockRange& range : ranges_to_schedule(layout, sharing)) {
    schedulers.emplace_back(layout, range, sharing, slots);
  }
  ActiveTests tests;
  for (RangeScheduler& scheduler : schedulers) {
    scheduler.emit(tests);
  }

  for (Instruction* sync_point : sync_points) {
    const auto test = tests.find(sync_point);
    predicate(*sync_point, test == tests.end() ? std::nullopt : std::optional(test->second), slots);
  }
}

}  // namespace downshift::passes::resize
