#include "passes/checks/taint/reach.h"

#include <algorithm>

#include "passes/checks/taint/shadow_variable.h"
#include "passes/ir/analysis/workgroup_memory.h"
#include "passes/ir/decorations.h"

namespace downshift::passes::checks {
namespace {

using spv::StorageClass;

bool writes(const Access& access) {
  return access.instruction->is(Op::OpStore, Op::OpAtomicStore);
}

class ReachSearch {
 public:
  ReachSearch(const CheckedShader& shader, TaintReach& reach)
      : shader_(shader), module_(shader.module), reach_(reach) {}

  void run(const std::vector<Variable>& variables) {
    const auto blocks = std::ranges::count_if(
        variables, [&](const Variable& variable) { return is_block(variable); });
    for (const Variable& variable : variables) {
      if (can_track(variable) && (blocks < 2 || !is_block(variable))) {
        track(variable);
      } else if (variable.storage == StorageClass::Workgroup) {
        shader_.leave_unchecked("undefined values are not followed through " +
                                shader_.name_of_variable(*variable.definition) +
                                ", which is also reached in other ways than by name");
      }
    }
    for (const Instruction* instruction : shader_.code) {
      add_hazards(*instruction);
    }
    if (shader_.has(Check::undefined)) {
      add_undefined_values();
    }
    spread();
  }

 private:
  bool is_block(const Variable& variable) const {
    return variable.storage == StorageClass::Workgroup &&
           is_workgroup_block(module_, *variable.definition);
  }

  bool can_track(const Variable& variable) const {
    const auto is_small = [&](const Access& access) {
      return access.scalars <= max_shadow_scalars ||
             shader_.provenance(*access.instruction).role == Role::declaration;
    };
    return variable.escape == nullptr && std::ranges::all_of(variable.accesses, is_small) &&
           (variable.storage != StorageClass::Output || is_read_at_end(shader_, variable));
  }

  void track(const Variable& variable) {
    for (const Access& access : variable.accesses) {
      reach_.accesses.emplace(access.instruction, TaintReach::TrackedAccess{&variable, &access});
    }
    const bool has_initializer = variable.definition->operands.size() > 1;
    if (shader_.has(Check::undefined) && !has_initializer && may_be_read_unset(variable)) {
      reach_.unset_variables.insert(&variable);
      reach_.origins += variable.accesses.size();
      taint(variable);
    }
  }

  bool may_be_read_unset(const Variable& variable) const {
    const auto is_declaration = [&](const Access& access) {
      return shader_.provenance(*access.instruction).role == Role::declaration;
    };
    // A local without one has an initializer, or was made by the inliner.
    if (variable.storage == StorageClass::Function &&
        std::ranges::none_of(variable.accesses, is_declaration)) {
      return false;
    }
    const auto is_early = [&](const Access& access) {
      const bool is_fixed = access.terms.empty();
      return !writes(access) &&
             !is_always_set(shader_, variable, is_fixed ? access.offset : 0,
                            is_fixed ? access.scalars : variable.scalars, *access.instruction);
    };
    return std::ranges::any_of(variable.accesses, is_early) ||
           (variable.storage == StorageClass::Output && may_end_unset(variable));
  }

  bool may_end_unset(const Variable& output) const {
    const std::vector<uint32_t> required = required_scalars(output);
    return std::ranges::any_of(shader_.cfg.order(), [&](const Block* block) {
      return block->terminator().is(Op::OpReturn) &&
             !std::ranges::all_of(required, [&](uint32_t scalar) {
               return is_always_set(shader_, output, scalar, 1, block->terminator());
             });
    });
  }

  void add_hazards(const Instruction& instruction) {
    const auto add = [&](Check check, std::vector<Hazard> hazards) {
      for (Hazard& hazard : hazards) {
        reach_.hazards[&instruction].push_back({check, std::move(hazard)});
        ++reach_.origins;
        taint(instruction.result());
      }
    };
    if (shader_.has(Check::undefined)) {
      add(Check::undefined,
          operation_hazards(instruction, shader_.ranges, shader_.lowering.options.target));
      add(Check::undefined, lane_hazards(instruction));
    }
    if (shader_.has(Check::precision)) {
      add(Check::precision, precision_hazards(instruction));
    }
  }

  void add_undefined_values() {
    for (const Instruction& global : module_.globals) {
      const bool has_undefined_part = global.is(Op::OpConstantComposite) &&
                                      std::ranges::any_of(global.operands, [&](ir::Operand part) {
                                        return reach_.values.contains(part.id());
                                      });
      if (has_undefined_part || (global.is(Op::OpUndef) && shader_.is_original(global.result()))) {
        reach_.undefined_constants.push_back(&global);
        ++reach_.origins;
        taint(global.result());
      }
    }
    std::vector<Id> unset;
    for (const Instruction* instruction : shader_.code) {
      if (instruction->is(Op::OpUndef)) {
        ++reach_.origins;
        taint(instruction->result());
        if (shader_.provenance(*instruction).role == Role::declaration) {
          unset.push_back(instruction->result());
        }
      }
    }
    find_unset_reads(std::move(unset));
  }

  // What a promoted variable held at first passes only through phis and inserts to a read.
  void find_unset_reads(std::vector<Id> pending) {
    std::unordered_set<Id> seen;
    while (!pending.empty()) {
      const Id value = pending.back();
      pending.pop_back();
      for (const Instruction* user : module_.users(value)) {
        if (shader_.provenance(*user).role == Role::read && user->is(Op::OpCopyObject)) {
          reach_.origins += reach_.unset_reads.insert(user).second ? 1 : 0;
        } else if (user->result() != Id::none && seen.insert(user->result()).second) {
          pending.push_back(user->result());
        }
      }
    }
  }

  void taint(Id value) {
    if (reach_.values.insert(value).second) {
      pending_.push_back(value);
    }
  }

  void taint(const Variable& variable) {
    if (reach_.variables.insert(&variable).second) {
      for (const Access& access : variable.accesses) {
        if (!writes(access)) {
          taint(access.instruction->result());
        }
      }
    }
  }

  void spread() {
    while (!pending_.empty()) {
      const Id value = pending_.back();
      pending_.pop_back();
      for (const Instruction* user : module_.users(value)) {
        const auto tracked = reach_.accesses.find(user);
        if (tracked != reach_.accesses.end() && user->is(Op::OpStore) && user->id(1) == value &&
            shader_.provenance(*user).role != Role::declaration) {
          taint(*tracked->second.variable);
        } else if (user->block() != nullptr && user->result() != Id::none && !access_kind(*user)) {
          taint(user->result());
        }
      }
    }
  }

  const CheckedShader& shader_;
  Module& module_;
  TaintReach& reach_;
  std::vector<Id> pending_;
};

}  // namespace

TaintReach::TaintReach(const CheckedShader& shader, const std::vector<Variable>& all_variables) {
  ReachSearch(shader, *this).run(all_variables);
}

bool is_read_at_end(const CheckedShader& shader, const Variable& variable) {
  using spv::ExecutionModel;
  const ExecutionModel model = shader.entry_point.model;
  return variable.storage == StorageClass::Output && variable.scalars <= max_shadow_scalars &&
         (model == ExecutionModel::Vertex || model == ExecutionModel::TessellationEvaluation ||
          model == ExecutionModel::Fragment);
}

// Most built-in outputs are optional. A position or depth is needed once any path writes it.
std::vector<uint32_t> required_scalars(const Variable& output) {
  using spv::BuiltIn;
  Module& module = output.type.module();
  std::vector<uint32_t> required;
  const auto add = [&](const ir::Decorations& decorations, uint32_t first, uint32_t end) {
    const auto built_in = decorations.get<BuiltIn>(spv::Decoration::BuiltIn);
    const bool is_written = std::ranges::any_of(output.accesses, [&](const Access& access) {
      return writes(access) && access.offset >= first && access.offset < end;
    });
    if (!built_in ||
        (is_written && (built_in == BuiltIn::Position || built_in == BuiltIn::FragDepth))) {
      for (uint32_t scalar = first; scalar < end; ++scalar) {
        required.push_back(scalar);
      }
    }
  };
  if (!output.type.is(Op::OpTypeStruct)) {
    add(ir::Decorations(module, output.definition->result()), 0, output.scalars);
    return required;
  }
  for (uint32_t member = 0; member < output.type.element_count(); ++member) {
    add(ir::Decorations(module, output.type.id()).member(member),
        first_scalar_of(output.type, member), first_scalar_of(output.type, member + 1));
  }
  return required;
}

}  // namespace downshift::passes::checks
