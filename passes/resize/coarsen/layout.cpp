#include "passes/resize/coarsen/layout.h"

#include <algorithm>
#include <utility>

#include "passes/ir/error.h"

namespace downshift::passes::resize {
namespace {

// With the blocks that a header names, the merge block last.
template <typename Visit>
void for_each_structured_successor(const Block& block, const Visit& visit) {
  std::ranges::for_each(block.successors(), visit);
  Module& module = block.function().module();
  if (block.is_loop_header()) {
    visit(&module.block(block.merge()->id(1)));
  }
  if (block.merge()) {
    visit(&module.block(block.merge()->id(0)));
  }
}

}  // namespace

Layout::Layout(Function& function, InstructionTest is_sync_point) : positions_(function) {
  find_order(function);
  for (size_t position = nodes_.size(); position-- > 0;) {
    link(position);
    Node& node = nodes_[position];
    node.is_sync_point = std::ranges::any_of(*node.block, is_sync_point);
    node.holds_sync_point = node.is_sync_point;
    node.farthest_exit = node.farthest_target;
    for (size_t inner = position + 1; inner < node.end; inner = nodes_[inner].end) {
      node.holds_sync_point |= nodes_[inner].holds_sync_point;
      node.farthest_exit = std::max(node.farthest_exit, nodes_[inner].farthest_exit);
    }
  }
}

// Reverse postorder, of a search that takes a header's merge block first and then its continue
// target, so that they finish before the rest of the construct.
void Layout::find_order(Function& function) {
  struct Visit {
    Block* block;
    // Its successors are the top of `unvisited` from `first` on, and those from `first_outside` on
    // are outside its construct.
    size_t first;
    size_t first_outside;
    std::optional<size_t> finished_before;  // How many blocks were, when the search went inside.
  };
  std::vector<Visit> path;
  std::vector<Block*> unvisited;
  const auto enter = [&](Block& block) {
    if (&block.function() != &function) {
      throw ir::Error("function " + to_string(function.id()) + " branches into another");
    }
    if (!std::exchange(positions_[block], 0)) {
      const size_t first = unvisited.size();
      for_each_structured_successor(block, [&](Block* next) { unvisited.push_back(next); });
      path.push_back({&block, first, unvisited.size() - (block.merge() ? 1 : 0), std::nullopt});
    }
  };

  enter(function.entry_block());
  while (!path.empty()) {
    Visit& visit = path.back();
    if (unvisited.size() <= visit.first_outside && !visit.finished_before) {
      visit.finished_before = nodes_.size();
    }
    if (unvisited.size() == visit.first) {
      const size_t inside = visit.block->merge() ? nodes_.size() - *visit.finished_before : 0;
      nodes_.push_back({.block = visit.block, .end = 1 + inside});
      path.pop_back();
    } else {
      Block& next = *unvisited.back();
      unvisited.pop_back();
      enter(next);
    }
  }
  std::ranges::reverse(nodes_);
  for (uint32_t position = 0; position < nodes_.size(); ++position) {
    nodes_[position].end += position;
    positions_[*nodes_[position].block] = position;
  }
}

void Layout::link(size_t position) {
  Node& node = nodes_[position];
  for_each_structured_successor(*node.block, [&](const Block* successor) {
    const size_t target = position_of(*successor);
    node.earliest_target = std::min(node.earliest_target, target);
    node.farthest_target = std::max(node.farthest_target, target);
    nodes_[target].earliest_source = position;
  });
  if (node.block->terminator().is(Op::OpReturn)) {
    node.farthest_target = nodes_.size();
  }
}

size_t Layout::position_of(const Block& block) const {
  if (!positions_[block]) {
    throw ir::Error("block " + to_string(block.id()) + " is used outside its function");
  }
  return *positions_[block];
}

bool Layout::is_closed(size_t position) const {
  const Node& node = nodes_[position];
  const Instruction* merge = node.block->merge();
  return merge != nullptr && node.farthest_exit == node.end && node.end < size() &&
         nodes_[node.end].block->id() == merge->id(0) &&
         nodes_[node.end].earliest_source == position;
}

BlockRange Layout::straight_run(size_t begin) const {
  size_t last = begin;
  while (!nodes_[last].is_sync_point) {
    if (is_self_contained(last)) {
      last = nodes_[last].end;
      continue;
    }
    const size_t next = last + 1;
    const Instruction& branch = nodes_[last].block->terminator();
    if (next == size() || !branch.is(Op::OpBranch) || branch.id(0) != nodes_[next].block->id() ||
        nodes_[next].earliest_source != last || nodes_[next].is_sync_point ||
        (nodes_[next].block->is_loop_header() && !is_self_contained(next))) {
      break;
    }
    last = next;
  }
  return {begin, last + 1};
}

// Ranges that were found earlier are taken in whole, so that no block is looked at twice.
BlockRange Layout::grow(size_t seed, std::vector<BlockRange>& earlier) const {
  BlockRange seen = {seed, seed + 1};
  BlockRange needed = {std::min(seed, nodes_[seed].earliest_target),
                       std::max(seed + 1, nodes_[seed].farthest_target)};
  const auto follow_branches = [&](size_t position) {
    needed.begin = std::min(needed.begin, nodes_[position].earliest_target);
    needed.end = std::max(needed.end, nodes_[position].farthest_target);
  };
  while (needed.begin < seen.begin || seen.end < needed.end) {
    if (seen.end < needed.end) {
      needed.begin = std::min(needed.begin, nodes_[seen.end].earliest_source);
      follow_branches(seen.end++);
      continue;
    }
    needed.begin = std::min(needed.begin, nodes_[seen.begin].earliest_source);
    if (!earlier.empty() && earlier.back().end == seen.begin) {
      seen.begin = earlier.back().begin;
      earlier.pop_back();
    } else {
      follow_branches(--seen.begin);
    }
  }
  return seen;
}

std::vector<BlockRange> Layout::divergent_ranges(BlockRange within,
                                                 InstructionTest is_divergent_branch) const {
  std::vector<BlockRange> ranges;
  for (size_t position = within.begin; position < within.end;) {
    const Instruction& branch = nodes_[position].block->terminator();
    if (branch.is(Op::OpBranchConditional, Op::OpSwitch) && is_divergent_branch(branch)) {
      const BlockRange range = grow(position, ranges);
      ranges.push_back(range);
      position = range.end;
    } else {
      ++position;
    }
  }
  return ranges;
}

}  // namespace downshift::passes::resize
