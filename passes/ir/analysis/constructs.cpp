#include "passes/ir/analysis/constructs.h"

#include <variant>

#include "passes/ir/error.h"

namespace downshift::ir {

bool Construct::contains(const Construct& other) const {
  const Construct* around = &other;
  while (around->depth > depth) {
    around = around->parent;
  }
  return around == this;
}

const Construct* Construct::innermost_loop() const {
  const Construct* around = this;
  while (around && !around->is_loop()) {
    around = around->parent;
  }
  return around;
}

// A block lies where its immediate dominator leads to, unless it is the merge of a construct.
Constructs::Constructs(const Cfg& cfg)
    : cfg_(cfg), innermost_(cfg.function()), headed_(cfg.function()) {
  using Kind = Construct::Kind;
  const Module& module = cfg.function().module();
  const Construct& whole = add(Kind::function, *cfg.order().front(), nullptr, nullptr);
  BlockMap<const Construct*> merging(cfg.function());
  // An outer construct with the same merge comes first, and keeps it.
  const auto note_merge = [&](const Construct& construct) {
    const Construct*& known = merging[*construct.merge];
    known = known ? known : &construct;
  };

  for (Block* block : cfg.order()) {
    const Construct* around = &whole;
    if (const Construct* closed = merging[*block]) {
      around = closed->parent;
    } else if (const Block* dominator = cfg.immediate_dominator(*block)) {
      const Construct* headed = headed_by(*dominator);
      around = headed && !headed->is_loop() ? headed : &innermost(*dominator);
    }

    if (const Instruction* merge = block->merge()) {
      const bool is_loop = block->is_loop_header();
      const Construct& headed =
          add(is_loop ? Kind::loop : Kind::selection, *block, &module.block(merge->id(0)), around);
      headed_[*block] = &headed;
      note_merge(headed);
      if (is_loop && merge->id(1) != block->id()) {
        around = &add(Kind::iteration, *block, &module.block(merge->id(1)), &headed);
        note_merge(*around);
      } else if (is_loop) {
        around = &headed;
      }
    }
    innermost_[*block] = around;
  }
}

const Construct& Constructs::add(Construct::Kind kind, Block& header, Block* merge,
                                 const Construct* parent) {
  constructs_.push_back({kind, &header, merge, parent, parent ? parent->depth + 1 : 0,
                         static_cast<uint32_t>(constructs_.size())});
  return constructs_.back();
}

const Construct& Constructs::throw_unreachable(const Block& block) {
  throw Error("block " + to_string(block.id()) + " is used but cannot be reached");
}

// Reverse postorder, but with all of a construct where its header is.
std::vector<Block*> Constructs::order() const {
  using Member = std::variant<Block*, const Construct*>;
  std::vector<std::vector<Member>> members(size());
  for (Block* block : cfg_.order()) {
    const Construct& around = innermost(*block);
    members[around.index].emplace_back(block);
    if (const Construct* headed = headed_by(*block)) {
      members[headed->parent->index].emplace_back(headed);
      if (around.parent == headed) {
        members[headed->index].emplace_back(&around);
      }
    }
  }

  std::vector<Block*> blocks;
  std::vector<Member> pending = {&constructs_.front()};
  while (!pending.empty()) {
    const Member next = pending.back();
    pending.pop_back();
    if (const auto* construct = std::get_if<const Construct*>(&next)) {
      const std::vector<Member>& inside = members[(*construct)->index];
      pending.insert(pending.end(), inside.rbegin(), inside.rend());
    } else {
      blocks.push_back(std::get<Block*>(next));
    }
  }
  return blocks;
}

bool Constructs::is_in_continue_construct(const Block& block) const {
  const Construct* inner = nullptr;
  for (const Construct* around = &innermost(block); around; around = around->parent) {
    if (around->is_loop() && (!inner || inner->kind != Construct::Kind::iteration)) {
      return true;
    }
    inner = around;
  }
  return false;
}

}  // namespace downshift::ir
