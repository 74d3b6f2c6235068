#pragma once

#include <optional>
#include <vector>

#include "passes/checks/vocabulary.h"
#include "passes/options.h"

namespace downshift::passes::checks {

// An array of words that the checks keep for each workgroup. It starts as zeros.
class ShadowArray {
 public:
  explicit ShadowArray(Id variable) : variable_(variable) {}

  Value pointer(Value index) const;

  // Relaxed atomics, for words that several invocations use between two barriers.
  Value load(Value index) const { return update(Op::OpAtomicLoad, index, {}); }
  void store(Value index, Value word) const;
  Value update(Op opcode, Value index, ir::Values operands) const;

 private:
  Id variable_;
};

// Plain accesses that barriers order under either memory model. They take any storage class.
Value load_shared(Value pointer);
void store_shared(Value pointer, Value word);

// Waits for the workgroup, and orders its accesses to workgroup memory.
void workgroup_barrier(Builder& b);
// Makes one of the shader's own control barriers order them too.
void order_workgroup_memory(Instruction& barrier);

// Hands out the arrays, as workgroup variables. A later family moves those of a compute shader to
// the layer's memory if they do not fit.
class WorkgroupShadow {
 public:
  WorkgroupShadow(Module& module, const ir::EntryPoint& entry_point, const Target& target);

  // Nothing if there is no room.
  std::optional<ShadowArray> allocate(uint32_t words);

  // Emits the start of a workgroup, but for the barrier. Says whether there was anything to clear.
  bool clear(Builder& b) const;

 private:
  Module& module_;
  std::vector<Id> blocks_;  // The variables that the shader lays out itself, which all overlap.
  uint64_t used_bytes_ = 0;
  uint64_t limit_bytes_;
  std::vector<std::pair<ShadowArray, uint32_t>> arrays_;
};

}  // namespace downshift::passes::checks
