#include "passes/subgroup/permutations.h"

#include "passes/ir/constants.h"

namespace downshift::passes::subgroup {
namespace {

Value rotated(const Instruction& rotate, Value lane, Value delta, SizeRange sizes) {
  Builder& b = lane.builder();
  const Value moved = lane + delta;
  const std::optional<Value> cluster = cluster_size_of(b, rotate);
  if (!cluster) {
    return moved & (subgroup_size(b, sizes) - 1);
  }
  const Value within = moved & (*cluster - 1);
  return (lane & -*cluster) | within;
}

}  // namespace

Value source_lane(const Instruction& move, Value lane, SizeRange sizes) {
  const Value selector = selector_of(lane.builder(), move);
  switch (move.opcode) {
    case Op::OpGroupNonUniformShuffleXor:
      return lane ^ selector;
    // Past either end any value will do, but drivers like the index in range.
    case Op::OpGroupNonUniformShuffleUp:
      return (lane - selector) & (sizes.max - 1);
    case Op::OpGroupNonUniformShuffleDown:
      return (lane + selector) & (sizes.max - 1);
    case Op::OpGroupNonUniformRotateKHR:
      return rotated(move, lane, selector, sizes);
    case Op::OpGroupNonUniformQuadBroadcast:
      return (lane & ~3U) | selector;
    case Op::OpGroupNonUniformQuadSwap:
      return lane ^ (selector + 1);  // Horizontal, vertical and diagonal are 0, 1 and 2.
    default:
      return selector;
  }
}

Change permutations_to_shuffles(Module& module, Feature which, SizeRange sizes) {
  return rewrite(module, [&](Builder& b, Instruction& move) -> std::optional<Value> {
    if (move.is(Op::OpGroupNonUniformShuffle) || !is_move(move) || feature_of(move) != which) {
      return std::nullopt;
    }
    return shuffle(subject_of(b, move), source_lane(move, lane_id(b), sizes));
  });
}

Change quad_broadcast_to_constants(Module& module) {
  return rewrite(module, [&](Builder& b, Instruction& instruction) -> std::optional<Value> {
    if (!instruction.is(Op::OpGroupNonUniformQuadBroadcast) ||
        ir::is_constant(module, instruction.id(2))) {
      return std::nullopt;
    }
    const Value value = subject_of(b, instruction);
    const Value index = selector_of(b, instruction);
    const auto from = [&](uint32_t lane) {
      return emit_in_subgroup(b, instruction.opcode, value.type(), {value, b.u32(lane)});
    };
    Value result = from(0);
    for (uint32_t lane = 1; lane < 4; ++lane) {
      const Value theirs = from(lane);
      result = select(index == lane, theirs, result);
    }
    return result;
  });
}

}  // namespace downshift::passes::subgroup
