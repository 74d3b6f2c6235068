#pragma once

#include <unordered_map>
#include <vector>

#include "passes/ir/analysis/cfg.h"

namespace downshift::passes::uniforms {

// Where in a function a value can be reused, and where it can be moved to.
class Places {
 public:
  explicit Places(ir::Function& function);

  // The reachable blocks, depth first down the dominator tree. Once this order has left the blocks
  // that one dominates, it never comes back to them.
  const std::vector<ir::Block*>& order() const { return order_; }

  // Whether `user` may take a value made in `maker`. None is taken out of a loop: some drivers lose
  // a loaded value when lanes leave at different times.
  bool reaches(const ir::Block& maker, const ir::Block& user) const;

  // The nearest block that dominates both and lies in no selection or loop.
  ir::Block& outside_control_flow(const ir::Block& a, const ir::Block& b) const;

 private:
  struct Place {
    size_t trunk_index = 0;                // Of the last block of `trunk_` that dominates it.
    const ir::Block* loop_exit = nullptr;  // Of its innermost loop.
  };

  ir::Cfg cfg_;
  std::vector<ir::Block*> order_;
  std::vector<ir::Block*> trunk_;  // The blocks outside control flow, in the order they run.
  std::unordered_map<const ir::Block*, Place> places_;
};

}  // namespace downshift::passes::uniforms
