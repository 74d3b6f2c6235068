#include "passes/types/memory/accesses.h"

#include "passes/ir/analysis/pointers.h"
#include "passes/ir/decorations.h"
#include "passes/ir/grammar.h"
#include "passes/ir/transform/globals.h"

namespace downshift::passes::types {
namespace {

bool is_atomic(const Instruction& instruction) {
  return (ir::class_of(instruction.opcode) == ir::OpClass::atomic &&
          ir::is_core(instruction.opcode)) ||
         instruction.is(Op::OpAtomicFAddEXT, Op::OpAtomicFMinEXT, Op::OpAtomicFMaxEXT);
}

void remove_aliasing_decorations(Module& module, const std::unordered_set<Id>& pointers) {
  const auto remove = [&](const Instruction& instruction) {
    if (instruction.type == Id::none) {
      return;
    }
    const ir::Decorations decorations(module, instruction.result());
    Type type(module, instruction.type);
    if (pointers.contains(type.id())) {
      decorations.remove(spv::Decoration::Aliased);
      decorations.remove(spv::Decoration::Restrict);
    } else if (type.is_pointer()) {
      for (type = type.pointee(); type.is(Op::OpTypeArray);) {
        type = type.element();
      }
      if (pointers.contains(type.id())) {
        decorations.remove(spv::Decoration::AliasedPointer);
        decorations.remove(spv::Decoration::RestrictPointer);
      }
    }
  };
  std::ranges::for_each(module.globals, remove);
  for (ir::Function& function : module.functions) {
    std::ranges::for_each(function.head, remove);
    for_each_instruction(function, remove);
  }
}

// What was fine for a pointer may not be for a vector.
std::optional<Value> adapt_to_words(Builder& b, const Instruction& instruction, Type words) {
  if (!instruction.is(Op::OpBitcast, Op::OpSelect, Op::OpPtrEqual, Op::OpPtrNotEqual)) {
    return std::nullopt;
  }
  const auto operand = [&](size_t i) { return b.value(instruction.id(i)); };
  const Value last = operand(instruction.operands.size() - 1);
  if (last.type() != words) {
    return std::nullopt;
  }
  switch (instruction.opcode) {
    case Op::OpBitcast:
      return instruction.type == words.id() ? std::optional(last) : std::nullopt;
    case Op::OpSelect:
      return select(operand(0), operand(1), last);
    case Op::OpPtrEqual:
      return all(operand(0) == last);
    default:
      return any(operand(0) != last);
  }
}

}  // namespace

bool derives_pointer(const Instruction& instruction) {
  return is_access_chain(instruction) || instruction.is(Op::OpPtrAccessChain, Op::OpCopyObject);
}

bool is_access(const Instruction& instruction) {
  return instruction.is(Op::OpLoad, Op::OpStore) || is_atomic(instruction);
}

MemoryOperands memory_operands_of(const Instruction& access) {
  size_t position = access.is(Op::OpLoad) ? 1 : 2;
  return access.is(Op::OpLoad, Op::OpStore) ? MemoryOperands(access, position) : MemoryOperands();
}

std::optional<Value> repeat_access(const FlatMemory& memory, const Shape& shape,
                                   const Offset& offset, const Instruction& access) {
  if (access.is(Op::OpLoad)) {
    return read(memory, shape, offset);
  }
  if (access.is(Op::OpStore)) {
    write(memory, shape, offset, memory.base.builder().value(access.id(1)));
    return std::nullopt;
  }
  return repeat_atomic(memory, offset, access);
}

void settle(Instruction& instruction, std::optional<Value> result, Id first_new_id) {
  if (result) {
    replace(instruction, *result, first_new_id);
  } else {
    instruction.block()->function().module().remove(instruction);
  }
}

TypeSet unstorable_types(Module& module, const Emulation& emulation) {
  return {module, [&](Type scalar) {
            return emulation.covers(scalar) ||
                   (scalar.width() < 32 && !emulation.has_native_storage(scalar.width()));
          }};
}

void replace_pointer_types(Module& module, const std::unordered_set<Id>& pointers, Type words) {
  remove_aliasing_decorations(module, pointers);
  ir::Replacements replacements;
  for (Instruction& global : module.globals) {
    if (global.is(Op::OpTypeForwardPointer) && pointers.contains(global.id(0))) {
      module.remove(global);
    } else if (pointers.contains(global.result())) {
      replacements.emplace(global.result(), words.id());
      module.remove(global);
    }
  }
  substitute(module, replacements);
  rewrite(module, [&](Builder& b, Instruction& instruction) {
    return adapt_to_words(b, instruction, words);
  });
  sort_globals(module);
}

}  // namespace downshift::passes::types
