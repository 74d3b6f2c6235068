#pragma once

#include <vector>

#include "passes/ir/builder/builder.h"
#include "passes/ir/memory_block.h"

// Accesses to the layer's memory. An address is a uvec2, low word first, so Int64 is not needed.
//
//   const Value counters = memory.address(b, {.name = "counters", .bytes = 4 * count});
//   atomic_at(spv::Op::OpAtomicIAdd, counters, index * 4, {b.u32(1)});
namespace downshift::ir {

// The blocks that one module asks for.
class LayerMemory {
 public:
  // A name stands for one block, which grows to the largest size that is asked for.
  Value address(Builder& b, const MemoryBlock& block);

  const std::vector<MemoryBlock>& blocks() const { return blocks_; }

 private:
  std::vector<MemoryBlock> blocks_;
};

// `bytes` is a 32-bit unsigned number, here and below.
Value offset_address(Value address, const Term& bytes);

// Points at a number or a vector of numbers, which must be aligned to the size of one.
Value pointer_at(Value address, const Term& bytes, Type type);

// These two are coherent in either memory model: only a barrier is needed between invocations.
Value load_at(Value address, const Term& bytes, Type type);
void store_at(Value address, const Term& bytes, Value value);

// A relaxed atomic on a 32-bit unsigned word. `operands` are those after the memory semantics.
// Gives the old value, so it does not take OpAtomicStore.
Value atomic_at(spv::Op opcode, Value address, const Term& bytes, Values operands = {});

// Orders this invocation's earlier accesses before its later ones, as seen by any other.
void order_layer_memory(Builder& b);

}  // namespace downshift::ir
