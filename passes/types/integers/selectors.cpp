#include "passes/ir/constants.h"
#include "passes/types/integers/integers.h"
#include "passes/types/representation.h"

namespace downshift::passes::types {
namespace {

// From which operand on an instruction takes integers that select something.
std::optional<size_t> first_selector(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Op::OpAccessChain:
    case Op::OpInBoundsAccessChain:
    case Op::OpPtrAccessChain:
    case Op::OpVectorExtractDynamic:
    case Op::OpShiftLeftLogical:
    case Op::OpShiftRightLogical:
    case Op::OpShiftRightArithmetic:
    case Op::OpBitFieldSExtract:
    case Op::OpBitFieldUExtract:
      return 1;
    case Op::OpVectorInsertDynamic:
    case Op::OpBitFieldInsert:
      return 2;
    default:
      return std::nullopt;
  }
}

// Only the first index of OpPtrAccessChain has a meaning when negative.
Value as_word(Value selector, bool may_be_negative) {
  if (!may_be_negative) {
    return to_index(selector);
  }
  return resize(selector, selector.builder().sint(), ir::Signedness::is_signed);
}

Change narrow_operands(Module& module, Instruction& instruction, const Emulation& emulation) {
  Change change = Change::unchanged;
  Builder b = Builder::before(instruction);
  const size_t end = instruction.operands.size();
  for (size_t i = first_selector(instruction).value_or(end); i < end; ++i) {
    if (emulation.covers(type_of(module, instruction.id(i)))) {
      instruction.set_operand(
          i, as_word(b.value(instruction.id(i)), i == 1 && instruction.is(Op::OpPtrAccessChain)));
      change = Change::changed;
    }
  }
  return change;
}

// The cases of a 64-bit switch are numbered from 1, and the selector is compared with each.
void narrow_switch(Instruction& branch) {
  Instruction* merge = branch.block()->merge();
  Builder b = Builder::before(merge ? *merge : branch);
  const Value selector = b.value(branch.id(0));
  const uint32_t width = selector.type().width();

  std::vector<ir::Operand> operands = {Id::none, branch.id(1)};
  Value word = width == 64 ? b.u32(0) : to_index(selector);
  for (size_t i = 2; i < branch.operands.size();) {
    uint32_t label = branch.literal(i++);
    if (width == 64) {
      const uint64_t wide = uint64_t{branch.literal(i++)} << 32 | label;
      label = static_cast<uint32_t>(operands.size() / 2);
      word = select(selector == b.constant(selector.type(), wide), label, word);
    } else {
      label &= low_mask(width);
    }
    operands.insert(operands.end(), {ir::Literal{label}, branch.id(i++)});
  }
  operands.front() = word;
  branch.become(Op::OpSwitch, operands);
}

Change narrow_array_lengths(Module& module, const Emulation& emulation) {
  Change change = Change::unchanged;
  for (Instruction& global : module.globals) {
    if (global.is(Op::OpTypeArray) && emulation.covers(type_of(module, global.id(1)))) {
      const uint32_t length = Type(module, global.result()).element_count();
      global.set_operand(1, ir::constant_bits(Type::uint(module), length));
      change = Change::changed;
    }
  }
  return change;
}

}  // namespace

Change narrow_selectors(Module& module, const Emulation& emulation) {
  Change change = narrow_array_lengths(module, emulation);
  for_each_instruction(module, [&](Instruction& instruction) {
    if (instruction.is(Op::OpSwitch) && emulation.covers(type_of(module, instruction.id(0)))) {
      narrow_switch(instruction);
      change = Change::changed;
    }
    change |= narrow_operands(module, instruction, emulation);
  });
  return change;
}

}  // namespace downshift::passes::types
