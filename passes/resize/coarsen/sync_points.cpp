#include "passes/resize/coarsen/sync_points.h"

#include <algorithm>
#include <bit>

#include "passes/ir/constants.h"
#include "passes/subgroup/ballot.h"
#include "passes/subgroup/barriers.h"
#include "passes/subgroup/permutations.h"
#include "passes/subgroup/reduction_operator.h"
#include "passes/subgroup/vote.h"

namespace downshift::passes::resize {
namespace {

using subgroup::subject_of;

constexpr uint32_t quad_lanes = 4;

// Whether the source is always in the same slot. The driver then does the move, slot by slot.
bool is_move_within_slot(const Instruction& move, const Shape& shape) {
  if (shape.real_lanes == 1) {
    return false;
  }
  switch (move.opcode) {
    case Op::OpGroupNonUniformQuadBroadcast:
    case Op::OpGroupNonUniformQuadSwap:
      return quad_lanes <= shape.real_lanes;
    case Op::OpGroupNonUniformShuffleXor:
      return known_integer(move.module(), move.id(2)).value_or(UINT64_MAX) < shape.real_lanes;
    case Op::OpGroupNonUniformRotateKHR:
      return cluster_width(move, shape) <= shape.real_lanes;
    default:
      return false;
  }
}

// The lowest lane that takes part.
Value first_active_lane(Builder& b, std::optional<Id> is_active, const Slots& slots) {
  if (!is_active) {
    return b.u32(0);
  }
  const Value lane = slots.lane(b);
  return subgroup::reduce(Op::OpGroupNonUniformUMin,
                          select(b.value(*is_active), lane, slots.shape().subgroup_size - 1));
}

// What a lane that does not take part puts in.
Value neutral_subject(Builder& b, const Instruction& operation) {
  const Type type = subject_of(b, operation).type();
  if (subgroup::is_arithmetic(operation)) {
    return subgroup::ReductionOperator{operation.opcode}.identity(b, type);
  }
  return operation.is(Op::OpGroupNonUniformAll) ? b.one(type) : b.zero(type);
}

void predicate_barrier(Builder& b, Instruction& barrier, Value is_active) {
  b.if_then(in_any_slot(is_active), [&] { b.emit(barrier.opcode, barrier.operands); });
  b.module().remove(barrier);
}

}  // namespace

void simplify_for_widening(Module& module, const Shape& shape) {
  const SizeRange sizes = {shape.subgroup_size, shape.subgroup_size};
  subgroup::all_equal_to_ballot(module, sizes);
  subgroup::lower_lane_masks(module, sizes);
  if (shape.real_lanes < quad_lanes) {
    subgroup::permutations_to_shuffles(module, Feature::subgroup_quad, sizes);
  }
  // Once lanes that take no part execute it too, its index is no longer uniform.
  for_each_instruction(module, [](Instruction& move) {
    if (move.is(Op::OpGroupNonUniformBroadcast)) {
      move.opcode = Op::OpGroupNonUniformShuffle;
    }
  });
}

bool is_sync_point(const Instruction& instruction, const Shape& shape) {
  if (!shape.is_widened()) {
    return subgroup::waits_for_workgroup(instruction.module(), instruction) ||
           is_vote_of_all_slots(instruction);
  }
  if (subgroup::is_move(instruction)) {
    return !is_move_within_slot(instruction, shape);
  }
  return subgroup::is_arithmetic(instruction) ||
         instruction.is(Op::OpControlBarrier, Op::OpMemoryBarrier, Op::OpGroupNonUniformElect,
                        Op::OpGroupNonUniformAll, Op::OpGroupNonUniformAny,
                        Op::OpGroupNonUniformBallot);
}

std::vector<Instruction*> sync_points_in(Function& function, const Shape& shape) {
  std::vector<Instruction*> found;
  for_each_instruction(function, [&](Instruction& instruction) {
    if (is_sync_point(instruction, shape)) {
      found.push_back(&instruction);
    }
  });
  return found;
}

void predicate(Instruction& sync_point, std::optional<Id> is_active, const Slots& slots) {
  Module& module = sync_point.module();
  Builder b = Builder::before(sync_point);
  if (sync_point.is(Op::OpGroupNonUniformElect)) {
    const Value first = first_active_lane(b, is_active, slots);
    sync_point.become(Op::OpIEqual, {slots.lane(b), first});
  } else if (sync_point.is(Op::OpGroupNonUniformBroadcastFirst)) {
    const Value first = first_active_lane(b, is_active, slots);
    sync_point.become(Op::OpGroupNonUniformShuffle, {sync_point.id(0), sync_point.id(1), first});
  } else if (!is_active) {
    return;
  } else if (subgroup::waits_for_workgroup(module, sync_point)) {
    predicate_barrier(b, sync_point, b.value(*is_active));
  } else if (subgroup::is_move(sync_point)) {
    // An index that was loaded for the active lanes alone is undefined in the others.
    if (module.definition(sync_point.id(2)).block() == sync_point.block()) {
      const Value selector = subgroup::selector_of(b, sync_point);
      sync_point.set_operand(2, select(b.value(*is_active), selector, 0));
    }
  } else if (!sync_point.is(Op::OpControlBarrier, Op::OpMemoryBarrier)) {
    const Value neutral = neutral_subject(b, sync_point);
    sync_point.set_operand(subgroup::subject_index(sync_point),
                           select(b.value(*is_active), subject_of(b, sync_point), neutral));
  }
}

bool crosses_slots(const Instruction& instruction, const Shape& shape) {
  const bool is_real_cluster = shape.real_lanes > 1 && subgroup::is_arithmetic(instruction) &&
                               cluster_width(instruction, shape) <= shape.real_lanes;
  return !is_real_cluster && is_sync_point(instruction, shape);
}

Value in_any_slot(Value condition) {
  Builder& b = condition.builder();
  return b.emit(Op::OpGroupNonUniformAny, b.boolean(),
                {b.u32(static_cast<uint32_t>(spv::Scope::Workgroup)), condition});
}

bool is_vote_of_all_slots(const Instruction& instruction) {
  return instruction.is(Op::OpGroupNonUniformAny) &&
         known_integer(instruction.module(), instruction.id(0)) ==
             static_cast<uint32_t>(spv::Scope::Workgroup);
}

uint32_t cluster_width(const Instruction& instruction, const Shape& shape) {
  constexpr size_t operand = 3;  // For rotations and for arithmetic alike.
  const uint64_t width =
      instruction.operands.size() > operand
          ? known_integer(instruction.module(), instruction.id(operand)).value_or(1)
          : shape.subgroup_size;
  return std::bit_floor(static_cast<uint32_t>(std::clamp<uint64_t>(width, 1, shape.subgroup_size)));
}

}  // namespace downshift::passes::resize
