#include "passes/subgroup/moves.h"

#include "passes/subgroup/lane_mask.h"
#include "passes/subgroup/scalarize.h"
#include "passes/subgroup/scratch.h"

namespace downshift::passes::subgroup {
namespace {

// The value of the one lane that `is_source`.
Value broadcast_by_reduction(Value value, Value is_source, const Device& device) {
  return per_word(value, [&](Value word) {
    return native_reduce(Op::OpGroupNonUniformBitwiseOr, select(is_source, word, 0), device);
  });
}

Value shuffle_by_relative(Value value, Value source, SizeRange sizes) {
  Builder& b = value.builder();
  const Value lane = lane_id(b);
  const auto relative = [&](Op opcode, Value delta) {
    return emit_in_subgroup(b, opcode, value.type(), {value, delta & (sizes.max - 1)});
  };
  const Value from_below = relative(Op::OpGroupNonUniformShuffleUp, lane - source);
  const Value from_above = relative(Op::OpGroupNonUniformShuffleDown, source - lane);
  return select(source < lane, from_below, from_above);
}

// A loop would be shorter, but needs a run-time broadcast id and lanes that reconverge.
Value shuffle_lane_by_lane(Value source, SizeRange sizes, Mapping fetch_from) {
  Builder& b = source.builder();
  Value result = fetch_from(b.u32(0));
  for (uint32_t lane = 1; lane < sizes.max; ++lane) {
    const Value theirs = fetch_from(b.u32(lane));
    result = select(source == lane, theirs, result);
  }
  return result;
}

Value emulate_shuffle(Value value, Value source, const Device& device) {
  if (device.moves() == MoveRoute::relative_shuffles) {
    return shuffle_by_relative(value, source, device.sizes);
  }
  if (device.moves() == MoveRoute::workgroup_memory) {
    return per_word(value, [&](Value word) { return shuffle_in_memory(word, source, device); });
  }
  if (value.type().is_bool()) {  // One ballot carries the values of all lanes.
    return per_component(
        value, [&](Value flag) { return LaneMask::where(flag, device.sizes).contains(source); });
  }
  if (device.moves() == MoveRoute::broadcasts) {
    return shuffle_lane_by_lane(source, device.sizes,
                                [&](Value from) { return broadcast(value, from); });
  }
  const Value lane = lane_id(value.builder());
  return shuffle_lane_by_lane(source, device.sizes, [&](Value from) {
    return broadcast_by_reduction(value, lane == from, device);
  });
}

}  // namespace

Change lower_broadcasts(Module& module, const Device& device) {
  return rewrite(module, [&](Builder& b, Instruction& instruction) -> std::optional<Value> {
    if (!instruction.is(Op::OpGroupNonUniformBroadcast, Op::OpGroupNonUniformBroadcastFirst)) {
      return std::nullopt;
    }
    const Value value = subject_of(b, instruction);
    const bool is_first = instruction.is(Op::OpGroupNonUniformBroadcastFirst);
    if (device.moves() == MoveRoute::reductions) {
      const Value lane = lane_id(b);
      const Value source = is_first ? native_reduce(Op::OpGroupNonUniformUMin, lane, device)
                                    : selector_of(b, instruction);
      return broadcast_by_reduction(value, lane == source, device);
    }
    return shuffle(
        value, is_first ? LaneMask::active(b, device.sizes).first() : selector_of(b, instruction));
  });
}

Change lower_shuffles(Module& module, const Device& device) {
  return rewrite(module, [&](Builder& b, Instruction& instruction) -> std::optional<Value> {
    if (!instruction.is(Op::OpGroupNonUniformShuffle)) {
      return std::nullopt;
    }
    return b.call("shuffle", {subject_of(b, instruction), selector_of(b, instruction)},
                  [&](Builder&, Value value, Value source) {
                    return emulate_shuffle(value, source, device);
                  });
  });
}

}  // namespace downshift::passes::subgroup
