#pragma once

#include <unordered_map>
#include <vector>

#include "passes/ir/analysis/constructs.h"

namespace downshift::passes::uniforms {

// Where in a function a value is available, and where it can be hoisted to.
class Placement {
 public:
  explicit Placement(ir::Function& function);

  // The reachable blocks in preorder of the dominator tree. Once this order has left the blocks
  // that one dominates, it never comes back to them.
  const std::vector<ir::Block*>& order() const { return order_; }

  // Whether `user` may reuse a value defined in `definer`. None is reused outside its loop: some
  // drivers lose a loaded value when lanes leave at different times.
  bool is_available(const ir::Block& definer, const ir::Block& user) const;

  // The nearest block that dominates both and lies in no selection or loop.
  ir::Block& top_level_dominator(const ir::Block& a, const ir::Block& b) const;

 private:
  ir::Cfg cfg_;
  ir::Constructs constructs_;
  std::vector<ir::Block*> order_;
};

}  // namespace downshift::passes::uniforms
