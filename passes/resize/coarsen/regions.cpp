#include "passes/resize/coarsen/regions.h"

#include <algorithm>
#include <utility>

#include "passes/resize/coarsen/masked_loops.h"

namespace downshift::passes::resize {
namespace {

// Not even a phi depends on having come through the block.
bool only_branches(const Block& block) {
  const auto has_phis = [](const Block* next) { return next->first_ordinary() != next->first(); };
  return block.first()->is(Op::OpBranch, Op::OpReturn) &&
         std::ranges::none_of(block.successors(), has_phis);
}

}  // namespace

Regions::Regions(const Layout& layout, BlockRange range) : layout_(layout), range_(range) {
  for (size_t begin = range.begin; begin < range.end; begin = list_.back().blocks.end) {
    const bool is_masked_loop = mask_tested_in(layout[begin]) != nullptr;
    const bool is_sync_point =
        is_masked_loop || (layout[begin].merge() == nullptr && layout.holds_sync_point(begin));
    size_t end = begin + 1;
    if (begin != range.begin) {
      end = is_masked_loop ? layout.construct_at(begin).end + 1
                           : std::min(layout.straight_run(begin).end, range.end);
    }
    by_position_.insert(by_position_.end(), end - begin, list_.size());
    list_.push_back({.blocks = {begin, end}, .is_sync_point = is_sync_point});
  }
  find_loops();
  find_certain();
  assign_counters();
}

size_t Regions::index_of(const Block& block) const {
  const size_t position = layout_.position_of(block);
  return range_.contains(position) ? by_position_[position - range_.begin] : size();
}

ProgramCounter Regions::counter_of(size_t index) const {
  return index < size() ? list_[index].counter : static_cast<ProgramCounter>(size());
}

std::vector<size_t> Regions::successors_of(size_t index) const {
  const Block& last = layout_[list_[index].blocks.end - 1];
  std::vector<size_t> indices;
  for (const Block* successor : last.successors()) {
    indices.push_back(index_of(*successor));
  }
  if (last.terminator().is(Op::OpReturn)) {
    indices.push_back(size());
  }
  return indices;
}

// A construct whose back edge is never reached, as around an inlined function, is not a loop.
void Regions::find_loops() {
  std::vector<bool> is_reached(size() + 1);
  is_reached.front() = true;
  for (size_t index = 0; index < size(); ++index) {
    for (const size_t successor :
         is_reached[index] ? successors_of(index) : std::vector<size_t>()) {
      is_reached[successor] = true;
      if (successor <= index) {
        const size_t last = layout_.construct_at(list_[successor].blocks.begin).end - 1;
        list_[successor].loop_end = index_of(layout_[last]) + 1;
      }
    }
  }

  std::optional<size_t> loop;
  for (size_t index = 0; index < size(); ++index) {
    while (loop && !is_in_loop(index, *loop)) {
      loop = list_[*loop].outer_loop;
    }
    if (list_[index].loop_end) {
      list_[index].outer_loop = std::exchange(loop, index);
    }
    list_[index].loop = loop;
  }
}

// A region is certain if nothing before it can jump past it.
void Regions::find_certain() {
  size_t farthest = 0;
  for (size_t index = 0; index < size(); ++index) {
    list_[index].is_certain = farthest == index && !list_[index].loop;
    for (const size_t successor : successors_of(index)) {
      farthest = std::max(farthest, successor);
    }
  }
}

void Regions::assign_counters() {
  const auto goes_straight_on = [&](size_t index) {
    return index > 0 && (list_[index].is_sync_point || list_[index - 1].is_sync_point);
  };
  for (size_t index = 0; index < size(); ++index) {
    list_[index].counter =
        goes_straight_on(index) ? list_[index - 1].counter : static_cast<ProgramCounter>(index);
  }
  for (size_t index = size() - 1; index > 0; --index) {
    Region& region = list_[index];
    if (region.blocks.end == region.blocks.begin + 1 && !goes_straight_on(index) &&
        only_branches(layout_[region.blocks.begin])) {
      region.is_bypassed = true;
      region.counter = counter_of(successors_of(index).front());
    }
  }
}

}  // namespace downshift::passes::resize
