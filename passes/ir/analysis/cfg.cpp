#include "passes/ir/analysis/cfg.h"

#include <algorithm>

#include "passes/ir/error.h"

namespace downshift::ir {

Cfg::Cfg(Function& function) {
  find_order(function);
  nodes_.resize(order_.size());
  for (Block* block : order_) {
    for (const Block* successor : block->successors()) {
      nodes_[index_of(*successor)].predecessors.push_back(block);
    }
  }
  find_dominators();
}

// With an explicit stack, since a long run of blocks would overflow the host's.
void Cfg::find_order(Function& function) {
  struct Visit {
    Block* block;
    std::vector<Block*> unvisited;
  };
  std::vector<Visit> path;
  const auto enter = [&](Block& block) {
    if (&block.function() != &function) {
      throw Error("function " + to_string(function.id()) + " branches into another");
    }
    if (index_.emplace(&block, 0).second) {
      path.push_back({&block, block.successors()});
    }
  };

  enter(function.entry_block());
  while (!path.empty()) {
    std::vector<Block*>& unvisited = path.back().unvisited;
    if (unvisited.empty()) {
      order_.push_back(path.back().block);
      path.pop_back();
    } else {
      Block& next = *unvisited.back();
      unvisited.pop_back();
      enter(next);
    }
  }
  std::ranges::reverse(order_);
  for (size_t index = 0; index < order_.size(); ++index) {
    index_[order_[index]] = index;
  }
}

// Structured flow is reducible: back edges cannot change a dominator, so one sweep finds them all.
void Cfg::find_dominators() {
  for (size_t index = 1; index < nodes_.size(); ++index) {
    size_t dominator = index;
    for (const Block* predecessor : nodes_[index].predecessors) {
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
  const auto found = index_.find(&block);
  if (found == index_.end()) {
    throw Error("block " + to_string(block.id()) + " is used but cannot be reached");
  }
  return found->second;
}

const std::vector<Block*>& Cfg::predecessors(const Block& block) const {
  return nodes_[index_of(block)].predecessors;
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
