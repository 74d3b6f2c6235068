#include "passes/types/memory/memory_operands.h"

namespace downshift::passes::types {

using Mask = spv::MemoryAccessMask;

MemoryOperands::MemoryOperands(const Instruction& instruction, size_t& position) {
  if (position >= instruction.operands.size()) {
    return;
  }
  const auto mask = instruction.literal<Mask>(position++);
  const auto has = [&](Mask flag) { return (mask & flag) != Mask::MaskNone; };
  flags_ = mask & (Mask::Volatile | Mask::Nontemporal | Mask::NonPrivatePointer);
  alignment_ = has(Mask::Aligned) ? instruction.literal(position++) : 0;
  available_to_ = has(Mask::MakePointerAvailable) ? instruction.id(position++) : Id::none;
  visible_from_ = has(Mask::MakePointerVisible) ? instruction.id(position++) : Id::none;
}

bool MemoryOperands::is_plain() const {
  return (flags_ & (Mask::Volatile | Mask::NonPrivatePointer)) == Mask::MaskNone;
}

MemoryOperands MemoryOperands::aligned_to(uint32_t alignment) const {
  MemoryOperands aligned = *this;
  aligned.alignment_ = alignment;
  return aligned;
}

void MemoryOperands::append_to(std::vector<ir::Operand>& operands, Mask scope_kind,
                               Id scope) const {
  const Mask mask = flags_ | (alignment_ != 0 ? Mask::Aligned : Mask::MaskNone) |
                    (scope != Id::none ? scope_kind : Mask::MaskNone);
  if (mask != Mask::MaskNone) {
    operands.emplace_back(mask);
  }
  if (alignment_ != 0) {
    operands.emplace_back(ir::Literal{alignment_});
  }
  if (scope != Id::none) {
    operands.emplace_back(scope);
  }
}

Value MemoryOperands::load(Value pointer) const {
  std::vector<ir::Operand> operands = {pointer};
  append_to(operands, Mask::MakePointerVisible, visible_from_);
  return pointer.builder().emit(Op::OpLoad, pointer.type().pointee(), operands);
}

void MemoryOperands::store(Value pointer, Value value) const {
  std::vector<ir::Operand> operands = {pointer, value};
  append_to(operands, Mask::MakePointerAvailable, available_to_);
  pointer.builder().emit(Op::OpStore, operands);
}

Change split_memory_copies(Module& module) {
  Change change = Change::unchanged;
  for_each_instruction(module, [&](Instruction& copy) {
    if (!copy.is(Op::OpCopyMemory)) {
      return;
    }
    size_t position = 2;
    const MemoryOperands target(copy, position);
    const MemoryOperands source =
        position < copy.operands.size() ? MemoryOperands(copy, position) : target;
    Builder b = Builder::before(copy);
    target.store(b.value(copy.id(0)), source.load(b.value(copy.id(1))));
    module.remove(copy);
    change = Change::changed;
  });
  return change;
}

}  // namespace downshift::passes::types
