#include "passes/subgroup/ballot.h"

#include <algorithm>

#include "passes/ir/builder/built_ins.h"
#include "passes/subgroup/lane_mask.h"
#include "passes/subgroup/scratch.h"

namespace downshift::passes::subgroup {
namespace {

using spv::BuiltIn;

constexpr std::array mask_built_ins = {BuiltIn::SubgroupEqMask, BuiltIn::SubgroupGeMask,
                                       BuiltIn::SubgroupGtMask, BuiltIn::SubgroupLeMask,
                                       BuiltIn::SubgroupLtMask};

LaneMask ballot_by_reduction(Value predicate, const Device& device) {
  const LaneMask own = LaneMask::only(lane_id(predicate.builder()), device.sizes);
  return LaneMask::generate(device.sizes, [&](uint32_t index) {
    const Value bit = select(predicate, own.word(index), 0);
    return native_reduce(Op::OpGroupNonUniformBitwiseOr, bit, device);
  });
}

LaneMask ballot_by_votes(Value predicate, SizeRange sizes) {
  Builder& b = predicate.builder();
  const Value lane = lane_id(b);
  return LaneMask::generate(sizes, [&](uint32_t index) {
    Value word = b.u32(0);
    for (uint32_t bit = 0; bit < std::min(sizes.max, 32U); ++bit) {
      const Value is_set = emit_in_subgroup(b, Op::OpGroupNonUniformAny, b.boolean(),
                                            {predicate && lane == 32 * index + bit});
      word = word | select(is_set, 1U << bit, 0);
    }
    return word;
  });
}

LaneMask emulate_ballot(Value predicate, const Device& device) {
  switch (device.ballots()) {
    case BallotRoute::reduction:
      return ballot_by_reduction(predicate, device);
    case BallotRoute::votes:
      return ballot_by_votes(predicate, device.sizes);
    default:
      return ballot_in_memory(predicate, device);
  }
}

LaneMask mask_of(Builder& b, BuiltIn built_in, SizeRange sizes) {
  const Value lane = lane_id(b);
  if (built_in == BuiltIn::SubgroupEqMask) {
    return LaneMask::only(lane, sizes);
  }
  // Gt is what Le leaves of the subgroup, and Ge what Lt leaves.
  const bool ends_after_lane =
      built_in == BuiltIn::SubgroupLeMask || built_in == BuiltIn::SubgroupGtMask;
  const bool is_lower = built_in == BuiltIn::SubgroupLeMask || built_in == BuiltIn::SubgroupLtMask;
  const LaneMask lower = LaneMask::below(ends_after_lane ? lane + 1 : lane, sizes);
  return is_lower ? lower : LaneMask::whole(b, sizes).without(lower);
}

LaneMask counted_lanes(Builder& b, spv::GroupOperation operation, SizeRange sizes) {
  switch (operation) {
    case spv::GroupOperation::InclusiveScan:
      return mask_of(b, BuiltIn::SubgroupLeMask, sizes);
    case spv::GroupOperation::ExclusiveScan:
      return mask_of(b, BuiltIn::SubgroupLtMask, sizes);
    default:
      return LaneMask::whole(b, sizes);
  }
}

Value read_ballot(Builder& b, const Instruction& reader, SizeRange sizes) {
  const LaneMask mask = LaneMask::from_ballot(subject_of(b, reader), sizes);
  switch (reader.opcode) {
    case Op::OpGroupNonUniformInverseBallot:
      return mask.contains(lane_id(b));
    case Op::OpGroupNonUniformBallotBitExtract:
      return mask.contains(selector_of(b, reader));
    case Op::OpGroupNonUniformBallotBitCount:
      return (mask & counted_lanes(b, group_operation_of(reader), sizes)).count();
    case Op::OpGroupNonUniformBallotFindLSB:
      return (mask & LaneMask::whole(b, sizes)).first();
    default:
      return (mask & LaneMask::whole(b, sizes)).last();
  }
}

}  // namespace

Change lower_ballots(Module& module, const Device& device) {
  return rewrite(module, [&](Builder& b, Instruction& instruction) -> std::optional<Value> {
    if (!instruction.is(Op::OpGroupNonUniformBallot)) {
      return std::nullopt;
    }
    return b.call("ballot", {subject_of(b, instruction)}, [&](Builder&, Value predicate) {
      return emulate_ballot(predicate, device).to_ballot();
    });
  });
}

Change lower_ballot_reader(Module& module, Op opcode, SizeRange sizes) {
  return rewrite(module, [&](Builder& b, Instruction& instruction) -> std::optional<Value> {
    if (!instruction.is(opcode)) {
      return std::nullopt;
    }
    // Counts and lanes may be asked for in an integer of any width.
    return convert(read_ballot(b, instruction, sizes), Type(module, instruction.type));
  });
}

Change lower_lane_masks(Module& module, SizeRange sizes) {
  Change change = lower_mask_built_ins(module, sizes);
  for (Op reader : {Op::OpGroupNonUniformBallotBitExtract, Op::OpGroupNonUniformBallotBitCount,
                    Op::OpGroupNonUniformBallotFindLSB, Op::OpGroupNonUniformBallotFindMSB,
                    Op::OpGroupNonUniformInverseBallot}) {
    change |= lower_ballot_reader(module, reader, sizes);
  }
  return change;
}

Change lower_mask_built_ins(Module& module, SizeRange sizes) {
  Change change = Change::unchanged;
  for (BuiltIn built_in : mask_built_ins) {
    change |= ir::replace_built_in(
        module, built_in, [&](Builder& b) { return mask_of(b, built_in, sizes).to_ballot(); });
  }
  return change;
}

bool declares_mask_built_in(Module& module) {
  return std::ranges::any_of(
      mask_built_ins, [&](BuiltIn built_in) { return ir::declares_built_in(module, built_in); });
}

Change elect_to_ballot(Module& module, SizeRange sizes) {
  return rewrite(module, [&](Builder& b, Instruction& instruction) -> std::optional<Value> {
    if (!instruction.is(Op::OpGroupNonUniformElect)) {
      return std::nullopt;
    }
    const Value lowest = LaneMask::active(b, sizes).first();
    return lane_id(b) == lowest;
  });
}

}  // namespace downshift::passes::subgroup
