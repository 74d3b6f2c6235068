#include "passes/resize/coarsen/blocks.h"

#include <algorithm>
#include <unordered_set>

#include "passes/ir/analysis/cfg.h"
#include "passes/ir/constants.h"
#include "passes/resize/coarsen/layout.h"

namespace downshift::passes::resize {
namespace {

// Gathers what the phis of `header` get from outside its loop in `preheader`.
void split_header_phis(Block& header, Block& preheader, const std::unordered_set<Id>& outside) {
  Builder b = Builder::at_end(preheader);
  for (Instruction& phi : header) {
    if (!phi.is(Op::OpPhi)) {
      continue;
    }
    std::vector<ir::Operand> entering;
    std::vector<ir::Operand> staying;
    for (size_t i = 0; i + 1 < phi.operands.size(); i += 2) {
      std::vector<ir::Operand>& side = outside.contains(phi.id(i + 1)) ? entering : staying;
      side.insert(side.end(), {phi.id(i), phi.id(i + 1)});
    }
    if (!entering.empty()) {
      const Id first = entering.size() == 2
                           ? entering.front().id()
                           : b.emit(Op::OpPhi, Type(b.module(), phi.type), entering).id();
      staying.insert(staying.begin(), {first, preheader.id()});
    }
    phi.become(Op::OpPhi, staying);
  }
}

void add_preheader(Block& header, const std::vector<Instruction*>& entries) {
  Block& preheader = header.function().module().add_block(header.function(), &header);
  std::unordered_set<Id> outside;
  for (Instruction* entry : entries) {
    outside.insert(entry->block()->id());
    entry->map_ids([&](Id id) { return id == header.id() ? preheader.id() : id; });
  }
  split_header_phis(header, preheader, outside);
  Builder::at_end(preheader).emit(Op::OpBranch, {header.id()});
}

Block* only_successor(const Block& block) {
  if (block.merge() || !block.terminator().is(Op::OpBranch)) {
    return nullptr;
  }
  Module& module = block.function().module();
  Block& next = module.block(block.terminator().id(0));
  const auto is_other_way_in = [&](const Instruction* user) {
    return user != &block.terminator() && !user->is(Op::OpPhi);
  };
  const bool has_phis = next.first_ordinary() != next.first();
  return &next == &block || has_phis ||
                 std::ranges::any_of(module.users(next.id()), is_other_way_in)
             ? nullptr
             : &next;
}

void forget_unreachable_sources(Instruction& phi, const ir::Cfg& cfg) {
  for (size_t i = phi.operands.size(); i >= 2; i -= 2) {
    if (!cfg.is_reachable(phi.module().block(phi.id(i - 1)))) {
      phi.remove_operands(i - 2, 2);
    }
  }
}

// `header` is that of the loop whose continue target the block is, or null for a merge block.
void leave_empty(Block& block, const Block* header) {
  Module& module = block.function().module();
  std::ranges::for_each(block, [&](Instruction& instruction) { module.remove(instruction); });
  if (!header) {
    Builder::at_end(block).emit(Op::OpUnreachable, {});
    return;
  }
  Builder::at_end(block).emit(Op::OpBranch, {header->id()});
  for (Instruction& phi : *header) {
    if (phi.is(Op::OpPhi)) {
      phi.add_operands({undefined(Type(module, phi.type)), block.id()});
    }
  }
}

}  // namespace

Instruction& end_of(const Block& block) {
  return block.merge() ? *block.merge() : block.terminator();
}

Instruction& position_of_use(Instruction& user, size_t operand) {
  if (user.is(Op::OpPhi)) {
    return end_of(user.module().block(user.id(operand + 1)));
  }
  return user.is_terminator() ? end_of(*user.block()) : user;
}

Block& cut_before(Instruction& position) {
  Block& rest = *position.block();
  Block& head = rest.split_before(&position);
  Builder::at_end(head).emit(Op::OpBranch, {rest.id()});
  return head;
}

void normalize_loops(Function& function) {
  for (Block& block : function.blocks) {
    if (block.is_loop_header()) {
      block.leave_loop_header();
    }
  }
  const Layout layout(function, [](const Instruction&) { return false; });
  std::vector<std::pair<Block*, std::vector<Instruction*>>> loops;
  for (size_t position = 0; position < layout.size(); ++position) {
    if (layout[position].is_loop_header()) {
      std::vector<Instruction*> entries = function.module().users(layout[position].id());
      std::erase_if(entries, [&](const Instruction* user) {
        return user->is(Op::OpPhi) || layout.position_of(*user) >= position;
      });
      loops.emplace_back(&layout[position], std::move(entries));
    }
  }
  for (const auto& [header, entries] : loops) {
    add_preheader(*header, entries);
  }
}

void join_successors(Block& block) {
  Module& module = block.function().module();
  while (Block* next = only_successor(block)) {
    module.remove(block.terminator());
    for (Instruction& instruction : *next) {
      block.push_back(instruction);
    }
    module.replace_all_uses(next->id(), block.id());
    module.remove(*next);
  }
}

void join_straight_blocks(Function& function) {
  for (Block* block = function.blocks.first(); block; block = block->next()) {
    join_successors(*block);
  }
}

void remove_unreachable_code(Function& function) {
  const ir::Cfg cfg(function);
  std::unordered_map<Id, const Block*> named;
  for (const Block* block : cfg.order()) {
    if (block->is_loop_header()) {
      named[block->merge()->id(1)] = block;
    }
    if (block->merge()) {
      named.emplace(block->merge()->id(0), nullptr);
    }
    for (Instruction& phi : *block) {
      if (phi.is(Op::OpPhi)) {
        forget_unreachable_sources(phi, cfg);
      }
    }
  }
  for (Block& block : function.blocks) {
    if (cfg.is_reachable(block)) {
      continue;
    }
    if (const auto found = named.find(block.id()); found != named.end()) {
      leave_empty(block, found->second);
    } else {
      function.module().remove(block);
    }
  }
}

}  // namespace downshift::passes::resize
