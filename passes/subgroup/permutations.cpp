#include "passes/subgroup/permutations.h"

#include "passes/ir/constants.h"

namespace downshift::passes::subgroup {
namespace {

// Turns each instruction that `matches` into a shuffle from `source(b, instruction, lane)`.
template <typename Matches, typename Source>
Change to_shuffle(Module& module, const Matches& matches, const Source& source) {
  return rewrite(module, [&](Builder& b, Instruction& instruction) -> std::optional<Value> {
    if (!matches(instruction)) {
      return std::nullopt;
    }
    return shuffle(subject_of(b, instruction), source(b, instruction, lane_id(b)));
  });
}

auto of_class(Feature feature) {
  return [=](const Instruction& instruction) { return feature_of(instruction) == feature; };
}

}  // namespace

Change rotate_to_shuffle(Module& module, SizeRange sizes) {
  return to_shuffle(module, of_class(Feature::subgroup_rotate),
                    [&](Builder& b, const Instruction& rotate, Value lane) {
                      const Value moved = lane + selector_of(b, rotate);
                      const std::optional<Value> cluster = cluster_size_of(b, rotate);
                      if (!cluster) {
                        return moved & (subgroup_size(b, sizes) - 1);
                      }
                      const Value within = moved & (*cluster - 1);
                      return (lane & -*cluster) | within;
                    });
}

Change relative_to_shuffle(Module& module, SizeRange sizes) {
  return to_shuffle(module, of_class(Feature::subgroup_shuffle_relative),
                    [&](Builder& b, const Instruction& move, Value lane) {
                      const Value delta = selector_of(b, move);
                      const bool is_up = move.is(Op::OpGroupNonUniformShuffleUp);
                      // Past either end any value will do, but drivers like the index in range.
                      return (is_up ? lane - delta : lane + delta) & (sizes.max - 1);
                    });
}

Change xor_to_shuffle(Module& module) {
  return to_shuffle(
      module, [](const Instruction& move) { return move.is(Op::OpGroupNonUniformShuffleXor); },
      [](Builder& b, const Instruction& move, Value lane) { return lane ^ selector_of(b, move); });
}

Change quad_to_shuffle(Module& module) {
  return to_shuffle(module, of_class(Feature::subgroup_quad),
                    [](Builder& b, const Instruction& move, Value lane) {
                      const Value selector = selector_of(b, move);
                      // Horizontal, vertical and diagonal are 0, 1 and 2, and flip bits 1, 2 and 3.
                      return move.is(Op::OpGroupNonUniformQuadSwap) ? lane ^ (selector + 1)
                                                                    : (lane & ~3U) | selector;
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
