#include "passes/workgroup_memory/spill.h"

#include <algorithm>

#include "passes/ir/grammar.h"
#include "passes/ir/transform/dead_code.h"
#include "passes/workgroup_memory/choice.h"
#include "passes/workgroup_memory/slots.h"

namespace downshift::passes::workgroup_memory {
namespace {

// A cache line, so that no two variables share one.
constexpr uint32_t group_alignment = 64;

// One group's part of the slot. Every access is coherent, which covers any memory operands.
class SpilledWords : public words::WordStorage {
 public:
  SpilledWords(const SlotPool& pool, uint32_t start, uint32_t bytes)
      : pool_(pool), start_(start), bytes_(bytes) {}

  ir::Value load(ir::Value offset, ir::Type words,
                 const words::MemoryOperands& /*operands*/) const override {
    const ir::Value slot = pool_.slot(offset.builder());
    return load_at(slot, in_slot(offset, words), words);
  }

  void store(ir::Value offset, ir::Value words,
             const words::MemoryOperands& /*operands*/) const override {
    const ir::Value slot = pool_.slot(offset.builder());
    store_at(slot, in_slot(offset, words.type()), words);
  }

  ir::Value pointer(ir::Value offset, ir::Type integer) const override {
    const ir::Value slot = pool_.slot(offset.builder());
    return pointer_at(slot, in_slot(offset, integer), integer);
  }

 private:
  // A stray index must not reach another workgroup's slot, or the bits that guard them.
  ir::Value in_slot(ir::Value offset, ir::Type type) const {
    const uint32_t scalar_bytes = type.width() / 8;
    const uint32_t last = bytes_ - std::min(bytes_, type.components() * scalar_bytes);
    const ir::Value clamped = min(offset, last / scalar_bytes * scalar_bytes);
    return start_ == 0 ? clamped : clamped + start_;
  }

  const SlotPool& pool_;
  uint32_t start_;
  uint32_t bytes_;
};

std::vector<size_t> semantics_operands(const ir::Instruction& instruction) {
  using spv::Op;
  if (instruction.is(Op::OpMemoryBarrier)) {
    return {1};
  }
  if (instruction.is(Op::OpAtomicCompareExchange)) {
    return {2, 3};
  }
  if (ir::class_of(instruction.opcode) == ir::OpClass::atomic ||
      instruction.is(Op::OpControlBarrier, Op::OpControlBarrierArriveINTEL,
                     Op::OpControlBarrierWaitINTEL)) {
    return {2};
  }
  return {};
}

// Makes all that orders workgroup memory order buffers too.
void widen_semantics(ir::Instruction& instruction) {
  using enum spv::MemorySemanticsMask;
  for (const size_t operand : semantics_operands(instruction)) {
    ir::Builder b = ir::Builder::before(instruction);
    auto semantics =
        static_cast<spv::MemorySemanticsMask>(b.value(instruction.id(operand)).known().value_or(0));
    // Old versions of glslang wrote barrier() without semantics, and drivers still honour that.
    if (semantics == MaskNone && instruction.is(spv::Op::OpControlBarrier) &&
        !b.module().uses_vulkan_memory_model()) {
      semantics = AcquireRelease | WorkgroupMemory;
    }
    if ((semantics & WorkgroupMemory) != MaskNone) {
      instruction.set_operand(operand, b.u32(static_cast<uint32_t>(semantics | UniformMemory)));
    }
  }
}

}  // namespace

ir::Change spill(ir::Module& module, ir::LayerMemory* memory, const Target& target) {
  const uint32_t limit = target.max_workgroup_memory;
  std::vector<words::VariableGroup> groups =
      choose_spilled(module, limit - std::min(limit, SlotPool::control_bytes));
  for_each_instruction(module, widen_semantics);

  // Those that start as zeros come first, for one loop to clear.
  std::ranges::stable_partition(groups, &words::VariableGroup::is_zero_initialized);
  std::vector<uint32_t> starts;
  uint32_t end = 0;
  uint32_t zeroed_end = 0;
  for (const words::VariableGroup& group : groups) {
    starts.push_back(end);
    end += types::round_up(group.bytes, group_alignment);
    zeroed_end = group.is_zero_initialized() ? end : zeroed_end;
  }

  const SlotPool pool(module, *memory, target, end, zeroed_end);
  for (size_t i = 0; i < groups.size(); ++i) {
    relocate(module, groups[i], SpilledWords(pool, starts[i], groups[i].bytes), target);
  }
  remove_dead_code(module);
  return ir::Change::changed;
}

}  // namespace downshift::passes::workgroup_memory
