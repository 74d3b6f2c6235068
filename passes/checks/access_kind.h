#pragma once

#include <optional>

#include "passes/checks/vocabulary.h"
#include "passes/ir/grammar.h"

namespace downshift::passes::checks {

enum class AccessKind { write, read, atomic_write, atomic_read };

// What the instruction does to the memory that its first operand points to, if anything.
inline std::optional<AccessKind> access_kind(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Op::OpLoad:
      return AccessKind::read;
    case Op::OpStore:
      return AccessKind::write;
    case Op::OpAtomicLoad:
      return AccessKind::atomic_read;
    default:
      return ir::class_of(instruction.opcode) == ir::OpClass::atomic
                 ? std::optional(AccessKind::atomic_write)
                 : std::nullopt;
  }
}

}  // namespace downshift::passes::checks
