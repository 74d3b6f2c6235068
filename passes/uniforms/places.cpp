#include "passes/uniforms/places.h"

#include <algorithm>

namespace downshift::passes::uniforms {
namespace {

using ir::Block;

Block& merge_block(const Block& header) {
  return header.function().module().block(header.merge()->id(0));
}

// The block that follows `block` and whatever construct it heads.
const Block* next_on_same_level(const Block& block) {
  if (block.merge()) {
    return &merge_block(block);
  }
  const std::vector<Block*> successors = block.successors();
  return successors.size() == 1 ? successors.front() : nullptr;
}

}  // namespace

Places::Places(ir::Function& function) : cfg_(function) {
  std::unordered_map<const Block*, std::vector<Block*>> children;
  std::unordered_map<const Block*, const Block*> outer_exits;  // By the exit of a loop.
  const Block* next_on_trunk = &function.entry_block();
  for (Block* block : cfg_.order()) {
    const Block* dominator = cfg_.immediate_dominator(*block);
    children[dominator].push_back(block);

    Place place = dominator ? places_.at(dominator) : Place();
    if (block == place.loop_exit) {
      place.loop_exit = outer_exits.at(block);
    }
    if (block->is_loop_header()) {
      outer_exits.emplace(&merge_block(*block), place.loop_exit);
      place.loop_exit = &merge_block(*block);
    }
    if (block == next_on_trunk) {
      next_on_trunk = next_on_same_level(*block);
      if (!dominator || !block->is_loop_header()) {
        place.trunk_index = trunk_.size();
        trunk_.push_back(block);
      }
    }
    places_.emplace(block, place);
  }

  std::vector<Block*> pending = {&function.entry_block()};
  while (!pending.empty()) {
    order_.push_back(pending.back());
    pending.pop_back();
    const std::vector<Block*>& below = children[order_.back()];
    pending.insert(pending.end(), below.rbegin(), below.rend());
  }
}

bool Places::reaches(const Block& maker, const Block& user) const {
  const Block* exit = places_.at(&maker).loop_exit;
  const bool is_past_loop =
      exit != nullptr && cfg_.is_reachable(*exit) && cfg_.dominates(*exit, user);
  return cfg_.dominates(maker, user) && !is_past_loop;
}

Block& Places::outside_control_flow(const Block& a, const Block& b) const {
  return *trunk_[std::min(places_.at(&a).trunk_index, places_.at(&b).trunk_index)];
}

}  // namespace downshift::passes::uniforms
