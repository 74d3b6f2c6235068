#pragma once

#include "passes/types/memory/layout.h"
#include "passes/types/memory/memory_operands.h"
#include "passes/types/memory/offset.h"

// Moves values of any type in and out of memory that is seen as an array of words.
namespace downshift::passes::types {

// Holds back stores to parts of words, in case later ones fill those words.
class PendingStores {
 public:
  // Takes over a store of `bits`, which has none set outside `mask`.
  virtual void add(const Offset& at, Value bits, Value mask) = 0;

 protected:
  ~PendingStores() = default;
};

struct FlatMemory {
  const Emulation& emulation;
  const Layout& layout;
  spv::StorageClass storage;
  bool has_narrow_units;  // Whether it can be seen in the 8- and 16-bit units that are native.
  MemoryOperands operands;
  // The address or descriptor index that offsets count from, or any other value. Code is emitted
  // by its builder.
  Value base;
  // The pointer to the unit, a scalar, that holds the byte at this offset.
  ir::FunctionRef<Value(Value base, Type unit, const Offset& offset)> pointer_to;
  PendingStores* pending = nullptr;
};

Value read(const FlatMemory& memory, const Shape& shape, const Offset& offset);

// Touches no byte but the value's own. Words that it fills get plain stores, the others atomics.
void write(const FlatMemory& memory, const Shape& shape, const Offset& offset, Value value);

// Changes the bits of `mask` in the word that `pointer` points to, and no others.
void write_masked(Value pointer, Value bits, Value mask);

// Repeats an atomic instruction on the number at `offset`.
std::optional<Value> repeat_atomic(const FlatMemory& memory, const Offset& offset,
                                   const Instruction& atomic);

// The unsigned integer of 8 or 16 bits that native narrow storage is accessed with.
Type narrow_unit(Module& module, uint32_t width, const Emulation& emulation);

}  // namespace downshift::passes::types
