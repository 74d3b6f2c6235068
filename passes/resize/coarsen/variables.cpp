#include "passes/resize/coarsen/variables.h"

#include <algorithm>
#include <unordered_set>

#include "passes/ir/analysis/cfg.h"
#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"
#include "passes/resize/coarsen/outline.h"

namespace downshift::passes::resize {
namespace {

constexpr auto private_storage = spv::StorageClass::Private;

bool derives_pointer(const Instruction& instruction) {
  return instruction.is(Op::OpAccessChain, Op::OpInBoundsAccessChain, Op::OpCopyObject);
}

// What one piece does with one variable.
struct Use {
  size_t piece;
  const Block* overwritten_in = nullptr;  // Where it is stored whole before anything else.
  bool reads_old_value = false;
  bool writes = false;
  bool always_overwrites = false;
};

class Distributor {
 public:
  Distributor(std::span<Instruction* const> variables, const Pieces& pieces, const Slots& slots)
      : module_(pieces.list.front().function->module()),
        variables_(variables),
        pieces_(pieces.list),
        slots_(slots),
        returns_(pieces_.size()),
        local_copies_(pieces_.size()) {
    for (const Instruction* variable : variables) {
      uses_[variable->result()];
    }
  }

  std::vector<Instruction*> run() {
    for (size_t piece = 0; piece < pieces_.size(); ++piece) {
      survey(piece);
    }
    std::vector<Instruction*> large;
    for (Instruction* variable : variables_) {
      module_.remove(*variable);
      std::vector<Use>& uses = uses_.at(variable->result());
      if (!uses.empty() && !pieces_[uses.front().piece].is_in_loop) {
        uses.front().reads_old_value = false;  // There is none yet.
        uses.front().always_overwrites = true;
      }
      const Type type = Type(module_, variable->type).pointee();
      const bool outlives_piece = std::ranges::any_of(uses, &Use::reads_old_value);
      if (outlives_piece && !is_cheap_to_save(type, uses)) {
        large.push_back(&module_.globals.push_back(
            module_.make(Op::OpVariable, type.pointer(private_storage).id(), variable->result(),
                         {private_storage})));
      } else {
        give_local_copies(*variable, uses);
      }
    }
    for (size_t piece = 0; piece < pieces_.size(); ++piece) {
      substitute(*pieces_[piece].function, local_copies_[piece]);
    }
    return large;
  }

 private:
  // A local copy is saved at every way out of its piece.
  bool is_cheap_to_save(Type type, std::span<const Use> uses) const {
    constexpr size_t most_exits = 8;
    const auto has_few_exits = [&](const Use& use) {
      return returns_[use.piece].size() <= most_exits;
    };
    return type.is_pointer() ||
           ((type.is_scalar() || type.is_vector()) && std::ranges::all_of(uses, has_few_exits));
  }

  void survey(size_t piece) {
    Function& function = *pieces_[piece].function;
    const ir::Cfg cfg(function);
    std::unordered_map<Id, Id> roots;  // Of pointers into the variables.
    std::vector<Id> touched;
    for_each_instruction(function, [&](Instruction& instruction) {
      if (instruction.is(Op::OpReturnValue) && cfg.is_reachable(*instruction.block()) &&
          known_integer(module_, instruction.id(0)) != static_cast<uint32_t>(Place::finished)) {
        returns_[piece].push_back(&instruction);
      }
      for (ir::Operand operand : instruction.operands) {
        const auto root = roots.find(operand.id());
        const Id variable = root == roots.end() ? operand.id() : root->second;
        const auto uses = operand.is_id() ? uses_.find(variable) : uses_.end();
        if (uses == uses_.end()) {
          continue;
        }
        if (uses->second.empty() || uses->second.back().piece != piece) {
          uses->second.push_back({.piece = piece});
          touched.push_back(variable);
        }
        if (derives_pointer(instruction)) {
          roots[instruction.result()] = variable;
        } else if (cfg.is_reachable(*instruction.block())) {
          note(uses->second.back(), instruction, variable, cfg);
        }
      }
    });

    for (Id variable : touched) {
      Use& use = uses_.at(variable).back();
      use.always_overwrites = use.overwritten_in != nullptr &&
                              std::ranges::all_of(returns_[piece], [&](const Instruction* exit) {
                                return cfg.dominates(*use.overwritten_in, *exit->block());
                              });
    }
  }

  static void note(Use& use, const Instruction& access, Id variable, const ir::Cfg& cfg) {
    const Block& block = *access.block();
    use.writes |= !access.is(Op::OpLoad);
    if (use.overwritten_in != nullptr && cfg.dominates(*use.overwritten_in, block)) {
      return;
    }
    if (access.is(Op::OpStore) && access.id(0) == variable) {
      use.overwritten_in = &block;
    } else {
      use.reads_old_value = true;  // A partial store, too, keeps some of what was there.
    }
  }

  void give_local_copies(const Instruction& variable, std::span<const Use> uses) {
    const Type type = Type(module_, variable.type).pointee();
    std::optional<size_t> last_reader;
    for (const Use& use : uses) {
      last_reader = use.reads_old_value ? use.piece : last_reader;
    }
    const std::optional<PrivateArray> kept =
        last_reader ? std::optional(slots_.add_per_slot(type)) : std::nullopt;

    for (const Use& use : uses) {
      const Piece& piece = pieces_[use.piece];
      Builder b = Builder::at_start(piece.function->entry_block());
      const Value local = b.local_variable(type);
      ir::Decorations(module_, variable.result()).copy_to({module_, local.id()});
      local_copies_[use.piece][variable.result()] = local.id();

      const bool saves = kept && use.writes && (piece.is_in_loop || last_reader > use.piece);
      if (use.reads_old_value || (saves && !use.always_overwrites)) {
        store(local, kept->load(slot_parameter(b)));
      }
      for (Instruction* exit : saves ? returns_[use.piece] : std::vector<Instruction*>()) {
        b.move_to(*exit->block(), exit);
        kept->store(slot_parameter(b), load(local));
      }
    }
  }

  Module& module_;
  std::span<Instruction* const> variables_;
  const std::vector<Piece>& pieces_;
  const Slots& slots_;
  std::unordered_map<Id, std::vector<Use>> uses_;   // In the order of the pieces.
  std::vector<std::vector<Instruction*>> returns_;  // Those after which the slot goes on.
  std::vector<std::unordered_map<Id, Id>> local_copies_;
};

// Redirects one function's uses of the replicated variables to the current slot's elements.
class Redirection {
 public:
  Redirection(Function& function, const std::unordered_map<Id, PrivateArray>& arrays,
              const Slots& slots)
      : function_(function), module_(function.module()), arrays_(arrays), slots_(slots) {}

  void run() {
    for_each_instruction(function_, [&](Instruction& instruction) {
      for (size_t i = 0; i < instruction.operands.size() && instruction.block(); ++i) {
        if (instruction.operands[i].is_id()) {
          redirect(instruction, i);
        }
      }
    });
  }

 private:
  void redirect(Instruction& user, size_t index) {
    const auto array = arrays_.find(user.id(index));
    if (array == arrays_.end() && !pointers_.contains(user.id(index))) {
      return;
    }
    if (is_debug_info(module_, user)) {
      module_.remove(user);
      return;
    }
    Builder b = Builder::before(user);
    if (array != arrays_.end()) {
      user.set_operand(index, array->second.pointer(slots_.current(b)));
    }
    if (derives_pointer(user)) {
      user.type = Type(module_, user.type).pointee().pointer(private_storage).id();
      pointers_.insert(user.result());
    } else if (user.is(Op::OpFunctionCall)) {
      pass_by_copy(b, user, index);
    }
  }

  // Only a whole variable may be passed to a function.
  static void pass_by_copy(Builder& b, Instruction& call, size_t index) {
    const Value element = b.value(call.id(index));
    const Value copy = b.local_variable(element.type().pointee());
    store(copy, load(element));
    call.set_operand(index, copy);
    b.move_to(*call.block(), call.next());
    store(element, load(copy));
  }

  Function& function_;
  Module& module_;
  const std::unordered_map<Id, PrivateArray>& arrays_;
  const Slots& slots_;
  std::unordered_set<Id> pointers_;
};

}  // namespace

std::vector<Instruction*> private_variables(Module& module) {
  std::vector<Instruction*> variables;
  for (Instruction& global : module.globals) {
    if (global.is(Op::OpVariable) && global.literal<spv::StorageClass>(0) == private_storage) {
      variables.push_back(&global);
    }
  }
  return variables;
}

std::vector<Instruction*> distribute(std::span<Instruction* const> variables, const Pieces& pieces,
                                     const Slots& slots) {
  return Distributor(variables, pieces, slots).run();
}

void replicate(Module& module, std::span<Instruction* const> variables, const Slots& slots) {
  std::unordered_map<Id, PrivateArray> arrays;
  for (const Instruction* variable : variables) {
    const auto initial =
        variable->operands.size() > 1 ? std::optional(variable->id(1)) : std::nullopt;
    arrays.emplace(variable->result(),
                   slots.add_per_slot(Type(module, variable->type).pointee(), initial));
  }
  for (Function& function : module.functions) {
    Redirection(function, arrays, slots).run();
  }
  remove_globals(module, variables);
}

}  // namespace downshift::passes::resize
