#include "passes/ir/transform/repair_ssa.h"

#include "passes/ir/analysis/cfg.h"
#include "passes/ir/decorations.h"
#include "passes/ir/error.h"
#include "passes/ir/grammar.h"
#include "passes/ir/transform/promote_locals.h"

namespace downshift::ir {
namespace {

using spv::Op;

bool is_handle(Type type) {
  return type.is(Op::OpTypeImage, Op::OpTypeSampler, Op::OpTypeSampledImage,
                 Op::OpTypeAccelerationStructureKHR);
}

class SsaRepair {
 public:
  explicit SsaRepair(Function& function)
      : function_(function), module_(function.module()), cfg_(function) {}

  void run() {
    for (Block* block : cfg_.order()) {
      for (Instruction& instruction : *block) {
        pending_.push_back(&instruction);
      }
    }
    // NOLINTNEXTLINE(modernize-loop-convert): a repair appends the instructions that it adds.
    for (size_t next = 0; next < pending_.size(); ++next) {
      repair_operands(*pending_[next]);
    }
    promote_locals(function_, variables_);
  }

 private:
  void repair_operands(Instruction& user) {
    for (size_t i = 0; i < user.operands.size(); ++i) {
      Instruction* source = user.operands[i].is_id() ? &module_.definition(user.id(i)) : nullptr;
      if (!source || !source->block() || source->is(Op::OpLabel)) {
        continue;
      }
      Instruction& own_position = user.is_terminator() ? end_of(*user.block()) : user;
      Instruction& position =
          user.is(Op::OpPhi) ? end_of(module_.block(user.id(i + 1))) : own_position;
      if (reaches(*source, *position.block())) {
        continue;
      }
      if (is_debug_info(user)) {
        module_.remove(user);
        return;
      }
      user.set_operand(i, value_at(*source, position));
    }
  }

  static Instruction& end_of(const Block& block) {
    return block.merge() ? *block.merge() : block.terminator();
  }

  bool reaches(const Instruction& source, const Block& use) const {
    const Block& home = *source.block();
    if (source.is(Op::OpSampledImage)) {
      return &home == &use;
    }
    return !cfg_.is_reachable(use) || (cfg_.is_reachable(home) && cfg_.dominates(home, use));
  }

  Id value_at(Instruction& source, Instruction& position) {
    const Type type(module_, source.type);
    const bool is_logical_pointer =
        type.is_pointer() && type.storage_class() != spv::StorageClass::PhysicalStorageBuffer;
    Builder b = Builder::before(position);
    if (is_handle(type) || (is_logical_pointer && is_pure(source) && !source.is(Op::OpSelect))) {
      if (!is_pure(source) && !source.is(Op::OpLoad)) {
        throw Error(describe(source) + " gives a handle that cannot be carried to its use");
      }
      const Id copy = b.emit(source.opcode, type, source.operands).id();
      Decorations(module_, source.result()).copy_to(Decorations(module_, copy));
      pending_.push_back(&module_.definition(copy));
      return copy;
    }

    Id& variable = spilled_[source.result()];
    if (variable == Id::none) {
      variable = b.local_variable(type).id();
      variables_.push_back(&module_.definition(variable));
      if (type.is_pointer() && !is_logical_pointer) {
        Decorations(module_, variable).add(spv::Decoration::AliasedPointer);
      }
      Builder::after(source).emit(Op::OpStore, {variable, source.result()});
    }
    const Id reloaded = load(b.value(variable)).id();
    if (Decorations(module_, source.result()).has(spv::Decoration::NonUniform)) {
      Decorations(module_, reloaded).add(spv::Decoration::NonUniform);
    }
    return reloaded;
  }

  Function& function_;
  Module& module_;
  const Cfg cfg_;
  std::vector<Instruction*> pending_;
  std::unordered_map<Id, Id> spilled_;  // The variable that carries a value.
  std::vector<Instruction*> variables_;
};

}  // namespace

void repair_ssa(Function& function) {
  SsaRepair(function).run();
}

}  // namespace downshift::ir
