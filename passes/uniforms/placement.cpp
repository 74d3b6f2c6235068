#include "passes/uniforms/placement.h"

namespace downshift::passes::uniforms {

using ir::Block;

Placement::Placement(ir::Function& function) : cfg_(function), constructs_(cfg_) {
  std::unordered_map<const Block*, std::vector<Block*>> children;
  for (Block* block : cfg_.order()) {
    children[cfg_.immediate_dominator(*block)].push_back(block);
  }
  std::vector<Block*> pending = {&function.entry_block()};
  while (!pending.empty()) {
    order_.push_back(pending.back());
    pending.pop_back();
    const std::vector<Block*>& below = children[order_.back()];
    pending.insert(pending.end(), below.rbegin(), below.rend());
  }
}

bool Placement::is_available(const Block& definer, const Block& user) const {
  const ir::Construct* loop = constructs_.innermost(definer).innermost_loop();
  return cfg_.dominates(definer, user) &&
         (loop == nullptr || loop->contains(constructs_.innermost(user)));
}

Block& Placement::top_level_dominator(const Block& a, const Block& b) const {
  Block* block = &cfg_.common_dominator(a, b);
  while (constructs_.innermost(*block).parent != nullptr) {
    block = cfg_.immediate_dominator(*block);
  }
  return *block;
}

}  // namespace downshift::passes::uniforms
