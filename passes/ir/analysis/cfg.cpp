#include "passes/ir/analysis/cfg.h"

#include <algorithm>
#include <utility>

#include "passes/ir/error.h"

namespace downshift::ir {

Cfg::Cfg(Function& function) : index_(function) {
  find_order(function);
  find_predecessors();
  find_dominators();
}

// With an explicit stack, since a long run of blocks would overflow the host's.
void Cfg::find_order(Function& function) {
  struct Step {
    Block* block;
    bool is_finished;
  };
  std::vector<Step> pending = {{&function.entry_block(), false}};
  while (!pending.empty()) {
    const auto [block, is_finished] = pending.back();
    pending.pop_back();
    if (&block->function() != &function) {
      throw Error("function " + to_string(function.id()) + " branches into another");
    }
    if (is_finished) {
      order_.push_back(block);
    } else if (!std::exchange(index_[*block], 0)) {
      pending.push_back({block, true});
      for (Block* successor : block->successors()) {
        pending.push_back({successor, false});
      }
    }
  }
  std::ranges::reverse(order_);
  for (uint32_t index = 0; index < order_.size(); ++index) {
    index_[*order_[index]] = index;
  }
}

// A counting sort of the edges by their targets.
void Cfg::find_predecessors() {
  nodes_.resize(order_.size());
  std::vector<std::pair<Block*, size_t>> edges;
  for (Block* block : order_) {
    for (const Block* successor : block->successors()) {
      edges.emplace_back(block, index_of(*successor));
      ++nodes_[edges.back().second].predecessor_count;
    }
  }
  size_t taken = 0;
  for (Node& node : nodes_) {
    node.first_predecessor = taken;
    taken += std::exchange(node.predecessor_count, 0);
  }
  predecessors_.resize(taken);
  for (const auto& [source, target] : edges) {
    Node& node = nodes_[target];
    predecessors_[node.first_predecessor + node.predecessor_count++] = source;
  }
}

// Structured flow is reducible: back edges cannot change a dominator, so one sweep finds them all.
void Cfg::find_dominators() {
  for (size_t index = 1; index < nodes_.size(); ++index) {
    size_t dominator = index;
    for (const Block* predecessor : predecessors(*order_[index])) {
      const size_t from = index_of(*predecessor);
      if (from < index) {
        dominator = dominator == index ? from : meet(dominator, from);
      }
    }
    nodes_[index].dominator = dominator;
  }

  for (size_t index = nodes_.size() - 1; index > 0; --index) {
    nodes_[nodes_[index].dominator].count += nodes_[index].count;
  }
  std::vector<size_t> next_free(nodes_.size(), 1);
  for (size_t index = 1; index < nodes_.size(); ++index) {
    Node& node = nodes_[index];
    node.first = next_free[node.dominator];
    next_free[node.dominator] += node.count;
    next_free[index] = node.first + 1;
  }
}

size_t Cfg::meet(size_t a, size_t b) const {
  while (a != b) {
    size_t& later = a > b ? a : b;
    later = nodes_[later].dominator;
  }
  return a;
}

size_t Cfg::index_of(const Block& block) const {
  if (!is_reachable(block)) {
    throw Error("block " + to_string(block.id()) + " is used but cannot be reached");
  }
  return *index_[block];
}

std::span<Block* const> Cfg::predecessors(const Block& block) const {
  const Node& node = nodes_[index_of(block)];
  return std::span(predecessors_).subspan(node.first_predecessor, node.predecessor_count);
}

Block* Cfg::immediate_dominator(const Block& block) const {
  const size_t index = index_of(block);
  return index == 0 ? nullptr : order_[nodes_[index].dominator];
}

bool Cfg::dominates(const Block& a, const Block& b) const {
  const Node& above = nodes_[index_of(a)];
  const size_t position = nodes_[index_of(b)].first;
  return position >= above.first && position < above.first + above.count;
}

Block& Cfg::common_dominator(const Block& a, const Block& b) const {
  return *order_[meet(index_of(a), index_of(b))];
}

}  // namespace downshift::ir
