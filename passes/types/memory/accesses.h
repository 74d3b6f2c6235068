#pragma once

#include "passes/types/memory/flat_variable.h"
#include "passes/types/memory/transfer.h"
#include "passes/types/type_set.h"

// What the passes for buffers, addresses and workgroup memory have in common.
namespace downshift::passes::types {

bool derives_pointer(const Instruction& instruction);  // An access chain or a copy.
// Whether it loads from, stores to or does an atomic on what its first operand points to.
bool is_access(const Instruction& instruction);

MemoryOperands memory_operands_of(const Instruction& access);

// Repeats such an access on flat memory, and gives its result if it has one.
std::optional<Value> repeat_access(const FlatMemory& memory, const Shape& shape,
                                   const Offset& offset, const Instruction& access);
// Replaces an instruction by `result`, or removes it if there is none.
void settle(Instruction& instruction, std::optional<Value> result, Id first_new_id);

// The types that the target cannot keep in a buffer.
TypeSet unstorable_types(Module& module, const Emulation& emulation);

// Replaces pointer types by a vector of words. Their values may only be cast, compared or moved.
void replace_pointer_types(Module& module, const std::unordered_set<Id>& pointers, Type words);

}  // namespace downshift::passes::types
