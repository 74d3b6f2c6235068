#include "passes/ir/transform/promote_locals.h"

#include <algorithm>
#include <utility>

#include "passes/ir/analysis/cfg.h"
#include "passes/ir/analysis/pointers.h"
#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"

namespace downshift::ir {
namespace {

using spv::Decoration;
using spv::Op;

// Takes the scalars of `type` out of `budget`. False if it runs out, or they are not plain data.
bool fits_in_registers(Type type, uint32_t& budget) {
  if (type.is_scalar()) {
    return budget-- > 0;
  }
  const bool has_fixed_shape =
      type.is(Op::OpTypeVector, Op::OpTypeMatrix, Op::OpTypeStruct) ||
      (type.is(Op::OpTypeArray) && known_integer(type.module(), type.definition().id(1)));
  if (!has_fixed_shape || type.element_count() == 0) {
    return false;
  }
  for (uint32_t i = 0; i < type.element_count(); ++i) {
    if (!fits_in_registers(type.element(i), budget)) {
      return false;
    }
  }
  return true;
}

bool has_constant_indices_in_bounds(const Instruction& chain) {
  Type type = type_of(chain.module(), chain.id(0)).pointee();
  for (Operand index : chain.operands_from(1)) {
    const std::optional<uint64_t> known = known_integer(chain.module(), index.id());
    if (!known || *known >= type.element_count()) {
      return false;
    }
    type = type.element(static_cast<uint32_t>(*known));
  }
  return true;
}

struct Local {
  Instruction* variable;
  Type type;
  std::vector<Instruction*> accesses;   // Loads and stores.
  std::vector<Instruction*> leftovers;  // The variable, its access chains and debug information.
};

std::optional<Local> as_promotable(Instruction& variable) {
  Module& module = variable.module();
  Local local{&variable, Type(module, variable.type).pointee(), {}, {&variable}};
  uint32_t most_scalars = 64;
  if (!fits_in_registers(local.type, most_scalars)) {
    return std::nullopt;
  }
  for (size_t next = 0; next < local.leftovers.size(); ++next) {
    const Id pointer = local.leftovers[next]->result();
    for (Instruction* user : module.users(pointer)) {
      if (user->is(Op::OpLoad) || (user->is(Op::OpStore) && user->id(1) != pointer)) {
        local.accesses.push_back(user);
      } else if ((is_access_chain(*user) && has_constant_indices_in_bounds(*user)) ||
                 (user->block() && is_debug_info(*user))) {
        local.leftovers.push_back(user);
      } else {
        return std::nullopt;
      }
    }
  }
  return local;
}

// The construction of Cytron et al.: phis at the iterated dominance frontier of a variable's
// stores, where it is live, then one walk down the dominator tree with the current value of each.
class Promotion {
 public:
  Promotion(Function& function, std::vector<Local> locals)
      : module_(function.module()), cfg_(function), locals_(std::move(locals)), nodes_(function) {
    for (Block& block : function.blocks) {
      Block* dominator = cfg_.is_reachable(block) ? cfg_.immediate_dominator(block) : nullptr;
      nodes_[block].sibling = std::exchange(dominator ? nodes_[*dominator].child : root_, &block);
      if (dominator) {
        add_to_frontiers(block);
      }
    }
  }

  void run() {
    for (size_t index = 0; index < locals_.size(); ++index) {
      const Local& local = locals_[index];
      for (const Instruction* access : local.accesses) {
        local_of_.emplace(access, index);
      }
      current_.push_back(local.variable->operands.size() > 1 ? local.variable->id(1) : Id::none);
    }
    find_first_accesses();
    for (size_t index = 0; index < locals_.size(); ++index) {
      place_phis(index);
    }
    rename();
    for (const Local& local : locals_) {
      for (Instruction* leftover : local.leftovers) {
        if (!leftover->is_removed()) {
          module_.remove(*leftover);
        }
      }
    }
  }

 private:
  struct Phi {
    size_t local;
    Instruction* instruction;
  };

  struct Mark {
    size_t local = SIZE_MAX;  // The one that the block was last marked for.
    bool may_need_phi = false;
  };

  struct Node {
    // In the dominator tree: its last child, and the child of its parent before it.
    Block* child = nullptr;
    Block* sibling = nullptr;
    std::vector<Block*> frontier;
    std::vector<Phi> phis;
    Mark mark;
  };

  void add_to_frontiers(Block& join) {
    for (const Block* runner : cfg_.predecessors(join)) {
      for (; runner != cfg_.immediate_dominator(join); runner = cfg_.immediate_dominator(*runner)) {
        std::vector<Block*>& frontier = nodes_[*runner].frontier;
        if (!frontier.empty() && frontier.back() == &join) {
          break;
        }
        frontier.push_back(&join);
      }
    }
  }

  void find_first_accesses() {
    first_accesses_.resize(locals_.size());
    for (const Block* block : cfg_.order()) {
      for (const Instruction& access : *block) {
        if (const auto found = local_of_.find(&access); found != local_of_.end()) {
          std::vector<const Instruction*>& firsts = first_accesses_[found->second];
          if (firsts.empty() || firsts.back()->block() != block) {
            firsts.push_back(&access);
          }
        }
      }
    }
  }

  // Marks the blocks from whose start the local may be read before it is overwritten.
  void mark_live_in(size_t index) {
    std::vector<const Block*> pending;
    for (const Instruction* access : first_accesses_[index]) {
      const bool is_live =
          access->is(Op::OpLoad) || access->id(0) != locals_[index].variable->result();
      nodes_[*access->block()].mark = {index, is_live};
      if (is_live) {
        pending.push_back(access->block());
      }
    }
    while (!pending.empty()) {
      const Block* block = pending.back();
      pending.pop_back();
      for (const Block* earlier : cfg_.predecessors(*block)) {
        if (Mark& mark = nodes_[*earlier].mark; mark.local != index) {
          mark = {index, true};
          pending.push_back(earlier);
        }
      }
    }
  }

  void place_phis(size_t index) {
    const Local& local = locals_[index];
    std::vector<const Block*> pending;
    for (const Instruction* access : local.accesses) {
      if (access->is(Op::OpStore)) {
        pending.push_back(access->block());
      }
    }
    mark_live_in(index);
    while (!pending.empty()) {
      const Block* defining = pending.back();
      pending.pop_back();
      for (Block* join : nodes_[*defining].frontier) {
        if (Mark& mark = nodes_[*join].mark;
            mark.local == index && std::exchange(mark.may_need_phi, false)) {
          Instruction& phi = module_.make(Op::OpPhi, local.type.id(), module_.fresh_id());
          nodes_[*join].phis.push_back({index, &join->insert_before(join->first(), phi)});
          if (Decorations(module_, local.variable->result()).has(Decoration::RelaxedPrecision)) {
            Decorations(module_, phi.result()).add(Decoration::RelaxedPrecision);
          }
          pending.push_back(join);
        }
      }
    }
  }

  // With an explicit stack, since the dominator tree of straight code is as deep as it is long.
  void rename() {
    struct Step {
      Block* block;
      size_t history_size;  // As its dominator left it.
    };
    std::vector<Step> pending = {{root_, 0}};
    while (!pending.empty()) {
      const Step step = pending.back();
      pending.pop_back();
      for (; history_.size() > step.history_size; history_.pop_back()) {
        current_[history_.back().first] = history_.back().second;
      }
      rename_in(*step.block);
      const Node& node = nodes_[*step.block];
      if (node.sibling) {
        pending.push_back({node.sibling, step.history_size});
      }
      if (node.child) {
        pending.push_back({node.child, history_.size()});
      }
    }
  }

  void rename_in(Block& block) {
    for (const Phi& phi : nodes_[block].phis) {
      assign(phi.local, phi.instruction->result());
    }
    for (Instruction& instruction : block) {
      if (const auto found = local_of_.find(&instruction); found != local_of_.end()) {
        instruction.is(Op::OpLoad) ? replace_load(instruction, found->second)
                                   : replace_store(instruction, found->second);
      }
    }
    for (const Block* successor : block.successors()) {
      for (const Phi& phi : nodes_[*successor].phis) {
        phi.instruction->add_operands({value_of(phi.local), block.id()});
      }
    }
  }

  void replace_load(Instruction& load, size_t local) {
    const std::vector<Operand> indices = literal_indices(load);
    const Decorations decorations(module_, load.result());
    if (!indices.empty()) {
      load.become(Op::OpCompositeExtract, {value_of(local)});
      load.add_operands(indices);
    } else if (decorations.has(Decoration::NonUniform)) {
      load.become(Op::OpCopyObject, {value_of(local)});
    } else {
      module_.replace_all_uses(load.result(), value_of(local));
      module_.remove(load);
    }
  }

  void replace_store(Instruction& store, size_t local) {
    Id value = store.id(1);
    if (const std::vector<Operand> indices = literal_indices(store); !indices.empty()) {
      Builder b = Builder::before(store);
      value = b.emit(Op::OpCompositeInsert, locals_[local].type, {value, value_of(local)}).id();
      module_.definition(value).add_operands(indices);
    }
    assign(local, value);
    module_.remove(store);
  }

  std::vector<Operand> literal_indices(const Instruction& access) const {
    std::vector<Operand> literals;
    for (Id index : access_path(module_, access.id(0)).indices) {
      literals.emplace_back(static_cast<Literal>(*known_integer(module_, index)));
    }
    return literals;
  }

  Id value_of(size_t local) const {
    return current_[local] != Id::none ? current_[local] : undefined(locals_[local].type);
  }

  void assign(size_t local, Id value) {
    history_.emplace_back(local, current_[local]);
    current_[local] = value;
  }

  Module& module_;
  const Cfg cfg_;
  std::vector<Local> locals_;
  BlockMap<Node> nodes_;
  Block* root_ = nullptr;  // The entry block and those that cannot be reached are siblings.
  std::unordered_map<const Instruction*, size_t> local_of_;      // By load or store.
  std::vector<std::vector<const Instruction*>> first_accesses_;  // By local; one for each block.
  std::vector<Id> current_;                     // By local; none while it is unset.
  std::vector<std::pair<size_t, Id>> history_;  // What `current_` held before.
};

}  // namespace

Change promote_locals(Function& function, std::span<Instruction* const> variables) {
  std::vector<Local> locals;
  for (Instruction* variable : variables) {
    if (std::optional<Local> local = as_promotable(*variable)) {
      locals.push_back(std::move(*local));
    }
  }
  if (locals.empty()) {
    return Change::unchanged;
  }
  Promotion(function, std::move(locals)).run();
  return Change::changed;
}

Change promote_locals(Function& function) {
  std::vector<Instruction*> variables;
  for (Instruction& instruction : function.entry_block()) {
    if (instruction.is(Op::OpVariable)) {
      variables.push_back(&instruction);
    }
  }
  return promote_locals(function, variables);
}

}  // namespace downshift::ir
