#pragma once

#include "passes/ir/builder/layer_memory.h"
#include "passes/options.h"

// A pool of equal slots in the layer's memory, of which a workgroup holds one while it runs:
//
//   | a bit for each slot that is taken | slot 0 | slot 1 | ...
//
// So the memory does not depend on the size of a dispatch, and no command needs a hook. A workgroup
// waits for a slot only before it has begun, while it holds nothing, and those that hold one are
// running and never wait for the pool again. Hence no cycle of waits can form.
namespace downshift::passes::workgroup_memory {

class SlotPool {
 public:
  // The real workgroup memory that the pool needs.
  static constexpr uint32_t control_bytes = 8;

  // Makes the module's one entry point take a slot of at least `bytes`, and give it back. It clears
  // the first `zeroed_bytes`.
  SlotPool(ir::Module& module, ir::LayerMemory& memory, const Target& target, uint32_t bytes,
           uint32_t zeroed_bytes);

  // The address of this workgroup's slot.
  ir::Value slot(ir::Builder& b) const;

 private:
  ir::Value take(ir::Builder& b) const;
  void begin(ir::Builder& b, uint32_t zeroed_bytes) const;
  void end(ir::Builder& b) const;

  ir::LayerMemory& memory_;
  uint32_t slot_bytes_;
  uint32_t slot_count_;
  ir::MemoryBlock block_;
  ir::Id control_;  // Shared: the slot's index, and how many invocations have ended.
  ir::Id address_;  // Private: the slot's address.
};

}  // namespace downshift::passes::workgroup_memory
