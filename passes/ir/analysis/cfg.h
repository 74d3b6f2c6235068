#pragma once

#include <span>
#include <vector>

#include "passes/ir/block_map.h"
#include "passes/ir/module.h"

namespace downshift::ir {

// The control-flow graph of a function as it is now, and its dominator tree. Any change to the
// function's branches makes it stale.
class Cfg {
 public:
  explicit Cfg(Function& function);

  Function& function() const { return order_.front()->function(); }
  // The reachable blocks in reverse postorder: each comes after all that dominate it.
  const std::vector<Block*>& order() const { return order_; }
  bool is_reachable(const Block& block) const { return index_[block].has_value(); }

  // These take reachable blocks, and give only such.
  std::span<Block* const> predecessors(const Block& block) const;
  Block* immediate_dominator(const Block& block) const;  // Null for the entry block.
  bool dominates(const Block& a, const Block& b) const;  // A block dominates itself.
  Block& common_dominator(const Block& a, const Block& b) const;

 private:
  struct Node {
    // Its part of `predecessors_`.
    size_t first_predecessor = 0;
    size_t predecessor_count = 0;
    size_t dominator = 0;
    // Its subtree in a preorder numbering of the dominator tree.
    size_t first = 0;
    size_t count = 1;
  };

  void find_order(Function& function);
  void find_predecessors();
  void find_dominators();
  size_t meet(size_t a, size_t b) const;
  size_t index_of(const Block& block) const;

  std::vector<Block*> order_;
  BlockMap<std::optional<uint32_t>> index_;  // In `order_`.
  std::vector<Node> nodes_;
  std::vector<Block*> predecessors_;
};

}  // namespace downshift::ir
