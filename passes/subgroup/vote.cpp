#include "passes/subgroup/vote.h"

#include "passes/subgroup/lane_mask.h"

namespace downshift::passes::subgroup {
namespace {

// Floats are compared as numbers: -0 equals +0, and NaN differs even from itself.
Value differs_from_first(Value value) {
  return any(value != broadcast_first(value));
}

Value in_no_lane(Value predicate, const Device& device) {
  if (device.ballots() == BallotRoute::reduction) {
    return !native_reduce(Op::OpGroupNonUniformLogicalOr, predicate, device);
  }
  return LaneMask::where(predicate, device.sizes).is_empty();
}

}  // namespace

Change lower_votes(Module& module, const Device& device) {
  if (device.sizes.max == 1) {
    return lower_trivial_votes(module, device.sizes);
  }
  return rewrite(module, [&](Builder& b, Instruction& vote) -> std::optional<Value> {
    switch (vote.opcode) {
      case Op::OpGroupNonUniformAny:
        return !in_no_lane(subject_of(b, vote), device);
      case Op::OpGroupNonUniformAll:
        return in_no_lane(!subject_of(b, vote), device);
      case Op::OpGroupNonUniformAllEqual:
        return in_no_lane(differs_from_first(subject_of(b, vote)), device);
      default:
        return std::nullopt;
    }
  });
}

Change all_equal_to_ballot(Module& module, SizeRange sizes) {
  return rewrite(module, [&](Builder& b, Instruction& vote) -> std::optional<Value> {
    if (!vote.is(Op::OpGroupNonUniformAllEqual)) {
      return std::nullopt;
    }
    return LaneMask::where(differs_from_first(subject_of(b, vote)), sizes).is_empty();
  });
}

Change all_equal_to_components(Module& module) {
  return rewrite(module, [](Builder& b, Instruction& vote) -> std::optional<Value> {
    if (!vote.is(Op::OpGroupNonUniformAllEqual) || !subject_of(b, vote).type().is_vector()) {
      return std::nullopt;
    }
    const Value vector = subject_of(b, vote);
    return all(b.construct(vector.type().with_scalar(b.boolean()), [&](uint32_t index) {
      return emit_in_subgroup(b, vote.opcode, b.boolean(), {vector[index]});
    }));
  });
}

Change lower_trivial_votes(Module& module, SizeRange sizes) {
  return rewrite(module, [&](Builder& b, Instruction& vote) -> std::optional<Value> {
    if (sizes.max != 1 || feature_of(vote) != Feature::subgroup_vote) {
      return std::nullopt;
    }
    const Value subject = subject_of(b, vote);
    if (!vote.is(Op::OpGroupNonUniformAllEqual)) {
      return subject;
    }
    if (!subject.type().is_float()) {
      return b.one(b.boolean());
    }
    return !any(b.emit(Op::OpIsNan, subject.type().with_scalar(b.boolean()), {subject}));
  });
}

}  // namespace downshift::passes::subgroup
