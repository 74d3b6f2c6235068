#include "passes/workgroup_memory/slots.h"

#include <algorithm>
#include <bit>

#include "passes/ir/builder/invocation_ids.h"
#include "passes/ir/decorations.h"

namespace downshift::passes::workgroup_memory {
namespace {

using ir::Builder;
using ir::Value;
using spv::Op;

// Sizes are powers of two, so that all the shaders of a device share a few pools.
constexpr uint32_t smallest_slot_bytes = 4096;
constexpr uint32_t largest_pool_bytes = 64 << 20;
constexpr uint32_t slots_per_word = 32;
constexpr uint32_t bitmap_bytes = ir::MemoryBlock::alignment;
constexpr uint32_t no_slot = UINT32_MAX;

enum Control : uint32_t { slot_index, ended_invocations };

// Lavapipe runs one workgroup on each of at most 32 threads, and a Raspberry Pi runs fewer.
// SwiftShader begins 16 and suspends them at barriers, so there none may ever wait for a slot. A
// large GPU runs about one on each of its cores, at this much memory.
uint32_t count_slots(uint32_t slot_bytes, const Target& target) {
  const uint32_t wanted = target.lanes_run_in_lockstep ? 32 : 256;
  return std::clamp(largest_pool_bytes / slot_bytes, slots_per_word, wanted);
}

ir::Id add_variable(ir::Type type, spv::StorageClass storage, std::string_view name) {
  const ir::Id id = type.module().add_global(Op::OpVariable, type.pointer(storage).id(), {storage});
  set_name(type.module(), id, name);
  return id;
}

Value scope_of_workgroup(Builder& b) {
  return b.u32(static_cast<uint32_t>(spv::Scope::Workgroup));
}

void wait_for_workgroup(Builder& b) {
  using enum spv::MemorySemanticsMask;
  const auto semantics = static_cast<uint32_t>(AcquireRelease | WorkgroupMemory | UniformMemory);
  const Value scope = scope_of_workgroup(b);
  b.emit(Op::OpControlBarrier, {scope, scope, b.u32(semantics)});
}

// The operands that every relaxed atomic on a control word starts with, and then `more`.
std::vector<ir::Operand> on_control(Builder& b, ir::Id variable, Control word, ir::Values more) {
  std::vector<ir::Operand> operands = {
      access(b.global_variable(variable), {static_cast<uint32_t>(word)}), scope_of_workgroup(b),
      b.u32(0)};
  operands.insert(operands.end(), more.begin(), more.end());
  return operands;
}

}  // namespace

SlotPool::SlotPool(ir::Module& module, ir::LayerMemory& memory, const Target& target,
                   uint32_t bytes, uint32_t zeroed_bytes)
    : memory_(memory),
      slot_bytes_(std::bit_ceil(std::max(bytes, smallest_slot_bytes))),
      slot_count_(count_slots(slot_bytes_, target)),
      block_{.name = "spilled workgroup memory, in slots of " + std::to_string(slot_bytes_),
             .bytes = bitmap_bytes + uint64_t{slot_count_} * slot_bytes_,
             .owner = ir::MemoryBlock::Owner::device},
      control_(add_variable(ir::Type::uint(module).array(2), spv::StorageClass::Workgroup,
                            "downshift.slot_control")),
      address_(add_variable(ir::Type::uint(module).vector(2), spv::StorageClass::Private,
                            "downshift.slot")) {
  ir::Function& entry = module.function(module.entry_points.front().function);
  std::vector<ir::Instruction*> returns;
  for (const ir::Block& block : entry.blocks) {
    if (block.terminator().is(Op::OpReturn)) {
      returns.push_back(&block.terminator());
    }
  }
  for (ir::Instruction* exit : returns) {
    Builder b = Builder::before(*exit);
    b.call_with_list("end_with_slot", {}, [&](Builder& inside, ir::Values) {
      end(inside);
      return std::optional<Value>();
    });
  }
  Builder b = Builder::at_start(entry.entry_block());
  b.call_with_list("begin_with_slot", {}, [&](Builder& inside, ir::Values) {
    begin(inside, zeroed_bytes);
    return std::optional<Value>();
  });
}

Value SlotPool::slot(Builder& b) const {
  return load(b.global_variable(address_));
}

// Tries the lowest free bit of a word, and moves on to the next word when that is full. Taking the
// lowest keeps the same few slots in use, and in the caches.
Value SlotPool::take(Builder& b) const {
  const Value bitmap = memory_.address(b, block_);
  const auto attempt = [&](ir::Values last) {
    const Value word = last[1] % (slot_count_ / slots_per_word);
    const Value taken = atomic_at(Op::OpAtomicLoad, bitmap, word * 4);
    const Value free_bit = (taken + 1) & ~taken;
    const Value won = free_bit & ~atomic_at(Op::OpAtomicOr, bitmap, word * 4, {free_bit});
    const Value index = word * slots_per_word;
    const Value slot = index + find_lsb(won);
    return std::vector{select(won != 0, slot, no_slot), select(free_bit != 0, word, word + 1)};
  };
  return b.while_loop(
      {b.u32(no_slot), workgroup_id(b)[0]}, [](ir::Values last) { return last[0] == no_slot; },
      attempt)[0];
}

void SlotPool::begin(Builder& b, uint32_t zeroed_bytes) const {
  const Value invocation = local_index(b);
  b.if_then(invocation == 0, [&] {
    const Value index = take(b);
    order_layer_memory(b);
    b.emit(Op::OpAtomicStore, on_control(b, control_, slot_index, {index}));
    b.emit(Op::OpAtomicStore, on_control(b, control_, ended_invocations, {b.u32(0)}));
  });
  wait_for_workgroup(b);
  const Value index = b.emit(Op::OpAtomicLoad, b.uint(), on_control(b, control_, slot_index, {}));
  const Value pool = memory_.address(b, block_);
  const Value address = offset_address(pool, index * slot_bytes_ + bitmap_bytes);
  store(b.global_variable(address_), address);

  if (zeroed_bytes != 0) {
    constexpr uint32_t step = 16;
    const Value stride = local_count(b) * step;
    b.while_loop(
        {invocation * step}, [&](ir::Values offset) { return offset[0] < zeroed_bytes; },
        [&](ir::Values offset) {
          store_at(address, offset[0], b.zero(b.uint().vector(4)));
          return std::vector{offset[0] + stride};
        });
    wait_for_workgroup(b);
  }
}

// The last invocation to end gives the slot back. A barrier would not tell which that is: where
// some return early, it would pair up with a barrier at which the others are still working.
void SlotPool::end(Builder& b) const {
  using enum spv::MemorySemanticsMask;
  const auto ordered = static_cast<uint32_t>(AcquireRelease | WorkgroupMemory | UniformMemory);
  const Value index = b.emit(Op::OpAtomicLoad, b.uint(), on_control(b, control_, slot_index, {}));
  std::vector<ir::Operand> count_one = on_control(b, control_, ended_invocations, {b.u32(1)});
  count_one[2] = b.u32(ordered);
  const Value ended = b.emit(Op::OpAtomicIAdd, b.uint(), count_one) + 1;
  b.if_then(ended == local_count(b), [&] {
    order_layer_memory(b);
    const Value bitmap = memory_.address(b, block_);
    const Value others = ~(b.u32(1) << index % slots_per_word);
    atomic_at(Op::OpAtomicAnd, bitmap, index / slots_per_word * 4, {others});
  });
}

}  // namespace downshift::passes::workgroup_memory
