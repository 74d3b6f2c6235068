// Reads of a lane that is inactive, or outside the subgroup or quad.

#include "passes/checks/hazards/hazard.h"
#include "passes/subgroup/device.h"
#include "passes/subgroup/legacy.h"
#include "passes/subgroup/permutations.h"

namespace downshift::passes::checks {
namespace {

using namespace subgroup;

// Later families settle the size, so here it is whatever the shader reads.
constexpr SizeRange any_size = {1, 128};

Value is_active(Value lane) {
  Builder& b = lane.builder();
  b.module().header.declare(spv::Capability::GroupNonUniformBallot);
  const Value size = subgroup_size(b, any_size);
  const Value active = ballot(b.one(b.boolean()));
  const Value has_bit = emit_in_subgroup(b, Op::OpGroupNonUniformBallotBitExtract, b.boolean(),
                                         {active, lane & (size - 1)});
  return lane < size && has_bit;
}

Value reads_present_lane(Builder& b, const Instruction& move) {
  const Value selector = selector_of(b, move);
  const Value lane = lane_id(b);
  const Value source = source_lane(move, lane, any_size);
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
  return is_quad_whole ? is_in_range : is_in_range && is_active(source);
}

std::string_view wording_of(const Instruction& move) {
  switch (move.opcode) {
    case Op::OpGroupNonUniformShuffleXor:
      return "reads an inactive or absent lane, its own xor {0}";
    case Op::OpGroupNonUniformShuffleUp:
      return "reads an inactive or absent lane, {0} below its own";
    case Op::OpGroupNonUniformShuffleDown:
    case Op::OpGroupNonUniformRotateKHR:
      return "reads an inactive or absent lane, {0} above its own";
    case Op::OpGroupNonUniformQuadBroadcast:
      return "reads lane {0} of its quad, which is inactive or absent";
    case Op::OpGroupNonUniformQuadSwap:
      return "swaps with an inactive lane of its quad";
    default:
      return "reads lane {0}, which is inactive or absent";
  }
}

}  // namespace

std::vector<Hazard> lane_hazards(const Instruction& instruction) {
  if (!is_move(instruction) || instruction.is(Op::OpGroupNonUniformBroadcastFirst)) {
    return {};
  }
  return {{.wording = {wording_of(instruction),
                       "Use the value only where that lane exists and runs this instruction too."},
           .happens = [&](Builder& b) { return !reads_present_lane(b, instruction); },
           .culprit = instruction.id(2),
           .culprit_kind = NumberKind::unsigned_integer,
           .voids_operands = true}};
}

void modernize_lane_reads(Module& module) {
  bool has_legacy_read = false;
  for_each_instruction(module, [&](const Instruction& instruction) {
    has_legacy_read |= instruction.is(Op::OpSubgroupReadInvocationKHR);
  });
  if (has_legacy_read) {
    modernize_ballots(module);
    module.header.declare(spv::Capability::GroupNonUniformBallot);
    module.header.declare(spv::Capability::GroupNonUniformShuffle);
  }
}

}  // namespace downshift::passes::checks
