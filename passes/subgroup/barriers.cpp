#include "passes/subgroup/barriers.h"

#include "passes/ir/constants.h"

namespace downshift::passes::subgroup {

bool waits_for_workgroup(Module& module, const Instruction& instruction) {
  return instruction.is(Op::OpControlBarrier) &&
         known_integer(module, instruction.id(0)) != static_cast<uint32_t>(spv::Scope::Subgroup);
}

bool joins_lanes(const Instruction& instruction) {
  return instruction.is(Op::OpControlBarrier, Op::OpMemoryBarrier) || is_move(instruction) ||
         is_arithmetic(instruction);
}

void subgroup_barrier(Builder& b, spv::MemorySemanticsMask memory) {
  const Value scope = b.u32(static_cast<uint32_t>(spv::Scope::Subgroup));
  const auto semantics = spv::MemorySemanticsMask::AcquireRelease | memory;
  b.emit(Op::OpControlBarrier, {scope, scope, b.u32(static_cast<uint32_t>(semantics))});
}

Change drop_subgroup_waits(Module& module) {
  Change change = Change::unchanged;
  for_each_instruction(module, [&](Instruction& barrier) {
    if (!barrier.is(Op::OpControlBarrier) || waits_for_workgroup(module, barrier)) {
      return;
    }
    if (known_integer(module, barrier.id(2)) == 0) {
      module.remove(barrier);
    } else {
      barrier.become(Op::OpMemoryBarrier, {barrier.id(1), barrier.id(2)});
    }
    change = Change::changed;
  });
  return change;
}

}  // namespace downshift::passes::subgroup
