#include "passes/poison/lanes.h"

#include "passes/poison/pattern.h"
#include "passes/subgroup/device.h"
#include "passes/subgroup/legacy.h"
#include "passes/subgroup/permutations.h"

namespace downshift::passes::poison {
namespace {

using namespace subgroup;

// Later families settle the size, so here it is whatever the shader reads.
constexpr SizeRange any_size = {1, 128};

Value is_active(Value lane) {
  Builder& b = lane.builder();
  const Value size = subgroup_size(b, any_size);
  const Value active = ballot(b.one(b.boolean()));
  const Value has_bit = emit_in_subgroup(b, Op::OpGroupNonUniformBallotBitExtract, b.boolean(),
                                         {active, lane & (size - 1)});
  return lane < size && has_bit;
}

Value is_defined(Builder& b, const Instruction& move) {
  const Value selector = selector_of(b, move);
  const Value lane = lane_id(b);
  Value source = source_lane(move, lane, any_size);
  Value is_in_range = b.one(b.boolean());
  if (move.is(Op::OpGroupNonUniformShuffleUp)) {
    is_in_range = selector <= lane;
  } else if (move.is(Op::OpGroupNonUniformShuffleDown)) {
    is_in_range = selector < subgroup_size(b, any_size) - lane;
  } else if (move.is(Op::OpGroupNonUniformQuadBroadcast)) {
    is_in_range = selector < 4;
  }

  // Helper lanes fill a fragment shader's quads, although a ballot may leave them out.
  const bool is_quad_whole = feature_of(move) == Feature::subgroup_quad &&
                             b.entry_point().model == spv::ExecutionModel::Fragment;
  if (is_quad_whole) {
    return is_in_range;
  }
  b.module().header.declare(spv::Capability::GroupNonUniformBallot);
  return is_in_range && is_active(source);
}

std::optional<Value> check_move(Builder& b, const Instruction& move) {
  if (!is_move(move) || move.is(Op::OpGroupNonUniformBroadcastFirst)) {
    return std::nullopt;
  }
  const Value is_good = is_defined(b, move);
  const Value moved = repeat_on(subject_of(b, move), move);
  const Type type = moved.type();
  return select(is_good, moved, type.is_bool() ? !moved : b.constant(type, pattern(type.width())));
}

bool has_legacy_read(Module& module) {
  bool found = false;
  for_each_instruction(module, [&](const Instruction& instruction) {
    found |= instruction.is(Op::OpSubgroupReadInvocationKHR);
  });
  return found;
}

}  // namespace

Change poison_lanes(Module& module) {
  if (has_legacy_read(module)) {
    modernize_ballots(module);
    module.header.declare(spv::Capability::GroupNonUniformShuffle);
  }
  return rewrite(module, check_move);
}

}  // namespace downshift::passes::poison
