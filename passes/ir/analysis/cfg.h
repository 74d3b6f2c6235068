#pragma once

#include <unordered_map>
#include <vector>

#include "passes/ir/module.h"

namespace downshift::ir {

// The control-flow graph of a function as it is now, and its dominator tree. Any change to the
// function's branches makes it stale.
class Cfg {
 public:
  explicit Cfg(Function& function);

  // The reachable blocks in reverse postorder: each comes after all that dominate it.
  const std::vector<Block*>& order() const { return order_; }
  bool is_reachable(const Block& block) const { return index_.contains(&block); }

  // These take reachable blocks, and give only such.
  const std::vector<Block*>& predecessors(const Block& block) const;
  Block* immediate_dominator(const Block& block) const;  // Null for the entry block.
  bool dominates(const Block& a, const Block& b) const;  // A block dominates itself.
  Block& common_dominator(const Block& a, const Block& b) const;

 private:
  struct Node {
    std::vector<Block*> predecessors;
    size_t dominator = 0;
    // Its subtree in a preorder numbering of the dominator tree.
    size_t first = 0;
    size_t count = 1;
  };

  void find_order(Function& function);
  void find_dominators();
  size_t meet(size_t a, size_t b) const;
  size_t index_of(const Block& block) const;

  std::vector<Block*> order_;
  std::unordered_map<const Block*, size_t> index_;
  std::vector<Node> nodes_;
};

}  // namespace downshift::ir
