#pragma once

#include "passes/types/emulation.h"

namespace downshift::passes::types {

// The optional operands of a load or a store.
class MemoryOperands {
 public:
  MemoryOperands() = default;
  // Reads them from `position` on, and moves that past them.
  MemoryOperands(const Instruction& instruction, size_t& position);

  uint32_t alignment() const { return alignment_; }  // Zero if none is given.
  // Whether they ask nothing of the order of accesses.
  bool is_plain() const;
  MemoryOperands aligned_to(uint32_t alignment) const;

  Value load(Value pointer) const;
  void store(Value pointer, Value value) const;

 private:
  void append_to(std::vector<ir::Operand>& operands, spv::MemoryAccessMask scope_kind,
                 Id scope) const;

  spv::MemoryAccessMask flags_ = spv::MemoryAccessMask::MaskNone;  // Those without an operand.
  uint32_t alignment_ = 0;
  Id available_to_ = Id::none;
  Id visible_from_ = Id::none;
};

// Turns each OpCopyMemory into a load and a store.
Change split_memory_copies(Module& module);

}  // namespace downshift::passes::types
