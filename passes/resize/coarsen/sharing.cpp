#include "passes/resize/coarsen/sharing.h"

#include <algorithm>

#include "passes/ir/analysis/divergence_sources.h"
#include "passes/ir/analysis/pointers.h"
#include "passes/ir/analysis/uniformity.h"
#include "passes/ir/constants.h"
#include "passes/ir/grammar.h"
#include "passes/resize/coarsen/sync_points.h"

namespace downshift::passes::resize {
namespace {

using ir::Divergence;
using spv::StorageClass;

// The analysis calls such a pointer uniform if its indices are, but each slot has its own variable.
bool points_to_own_memory(const Instruction& value) {
  const Type type(value.module(), value.type);
  return type.is(Op::OpTypePointer, Op::OpTypeUntypedPointerKHR) &&
         (type.storage_class() == StorageClass::Function ||
          type.storage_class() == StorageClass::Private);
}

bool reads_constant_memory(const Instruction& load) {
  Module& module = load.module();
  const StorageClass storage = type_of(module, load.id(0)).storage_class();
  return storage == StorageClass::Input ||
         divergence_of_memory(access_root(module, load.id(0)), storage) == Divergence::none;
}

// It is quick, and does no harm whatever its operands are.
bool is_simple_arithmetic(const Instruction& value) {
  Module& module = value.module();
  if (value.is(Op::OpUDiv, Op::OpUMod, Op::OpSDiv, Op::OpSMod)) {
    const uint64_t divisor = known_integer(module, value.id(1)).value_or(0);
    return 0 < divisor && divisor < INT8_MAX;  // Positive at any width.
  }
  if (value.is(Op::OpLoad, Op::OpAccessChain)) {
    const ir::AccessPath path =
        access_path(module, value.is(Op::OpLoad) ? value.id(0) : value.result());
    const StorageClass storage = type_of(module, value.id(0)).storage_class();
    return (storage == StorageClass::Input || storage == StorageClass::PushConstant) &&
           path.root->is(Op::OpVariable) &&
           std::ranges::all_of(path.indices, [&](Id index) { return is_constant(module, index); });
  }
  if (!value.is(Op::OpIAdd, Op::OpISub, Op::OpIMul, Op::OpShiftLeftLogical, Op::OpShiftRightLogical,
                Op::OpShiftRightArithmetic, Op::OpBitwiseAnd, Op::OpBitwiseOr, Op::OpBitwiseXor,
                Op::OpIEqual, Op::OpINotEqual, Op::OpULessThan, Op::OpSLessThan,
                Op::OpCompositeConstruct, Op::OpCompositeExtract, Op::OpVectorShuffle,
                Op::OpBitcast, Op::OpCopyObject)) {
    return false;
  }
  const Type type(module, value.type);
  return type.is_integer() || type.is_bool();
}

bool can_remake_within(uint32_t& budget, const Instruction& value, const Slots& slots,
                       InstructionTest at_hand) {
  if (!value.block() || slots.is_query(value) || at_hand(value)) {
    return true;
  }
  if (budget == 0 || !is_simple_arithmetic(value)) {
    return false;
  }
  --budget;
  return std::ranges::all_of(value.operands, [&](ir::Operand operand) {
    return !operand.is_id() ||
           can_remake_within(budget, value.module().definition(operand.id()), slots, at_hand);
  });
}

}  // namespace

void Sharing::analyze(Function& entry, const Slots& slots) {
  // Nothing has stored to the query variables yet, which would make them look uniform.
  Module& module = entry.module();
  Builder b = Builder::at_start(entry.entry_block());
  const std::vector<Instruction*> stores = slots.make_divergent(b);
  const ir::Uniformity uniformity(module);
  std::ranges::for_each(stores, [&](Instruction* store) { module.remove(*store); });

  const Divergence most = slots.shape().rounds == 1 ? Divergence::subgroups : Divergence::none;
  for_each_instruction(entry, [&](const Instruction& instruction) {
    const Id result = instruction.result();
    if (is_vote_of_all_slots(instruction) || (result != Id::none && uniformity.of(result) <= most &&
                                              !points_to_own_memory(instruction))) {
      values_.insert(result);
    } else if (instruction.is(Op::OpBranchConditional, Op::OpSwitch) &&
               (uniformity.of_branch(*instruction.block()) <= most ||
                is_vote_of_all_slots(module.definition(instruction.id(0))))) {
      branches_.insert(&instruction);
    }
  });
}

void Sharing::forget(const Block& block) {
  for (const Instruction& instruction : block) {
    values_.erase(instruction.result());
    branches_.erase(&instruction);
  }
}

void Sharing::forget_deep_branches(const Layout& layout) {
  constexpr size_t deepest = 48;
  std::vector<size_t> ends;
  for (size_t position = 0; position < layout.size(); ++position) {
    while (!ends.empty() && ends.back() <= position) {
      ends.pop_back();
    }
    if (ends.size() > deepest) {
      branches_.erase(&layout[position].terminator());
    }
    ends.push_back(layout.construct_at(position).end);
  }
}

bool Sharing::is_shared(const Instruction& definition) const {
  return definition.block() == nullptr || values_.contains(definition.result());
}

bool Sharing::runs_once(const Instruction& instruction) const {
  Module& module = instruction.module();
  if (instruction.is(Op::OpStore)) {
    return is_shared(module.definition(instruction.id(0))) &&
           is_shared(module.definition(instruction.id(1)));
  }
  return instruction.is_terminator() || is_annotation(instruction) ||
         instruction.is(Op::OpControlBarrier, Op::OpMemoryBarrier) ||
         (is_shared(instruction) && !has_effect(instruction));
}

bool is_annotation(const Instruction& instruction) {
  return instruction.is(Op::OpSelectionMerge, Op::OpLoopMerge, Op::OpLine, Op::OpNoLine) ||
         is_debug_info(instruction);
}

bool has_effect(const Instruction& instruction) {
  return !instruction.is_terminator() && !is_annotation(instruction) &&
         has_side_effects(instruction);
}

bool can_move(const Instruction& instruction, bool is_across_write) {
  if (instruction.is(Op::OpLoad)) {
    return !has_side_effects(instruction) &&
           (!is_across_write || reads_constant_memory(instruction));
  }
  return is_pure(instruction) && !instruction.is(Op::OpSampledImage);
}

// An integer division and a dynamic index are undefined behaviour for some operands.
bool is_harmless(const Instruction& instruction, const Slots& slots) {
  return slots.is_query(instruction) || is_simple_arithmetic(instruction) ||
         (is_pure(instruction) &&
          Type(instruction.module(), instruction.type).scalar().is_scalar() &&
          !instruction.is(Op::OpUDiv, Op::OpSDiv, Op::OpUMod, Op::OpSMod, Op::OpSRem,
                          Op::OpVectorExtractDynamic, Op::OpVectorInsertDynamic,
                          Op::OpArrayLength));
}

bool is_cheap_to_remake(const Instruction& value, const Slots& slots, InstructionTest at_hand) {
  uint32_t most_instructions = 16;
  return can_remake_within(most_instructions, value, slots, at_hand);
}

void hoist(Instruction& value, Instruction& position, InstructionTest at_hand) {
  if (!value.block() || at_hand(value)) {
    return;
  }
  for (const ir::Operand operand : value.operands) {
    if (operand.is_id()) {
      hoist(value.module().definition(operand.id()), position, at_hand);
    }
  }
  position.block()->insert_before(&position, value);
}

}  // namespace downshift::passes::resize
