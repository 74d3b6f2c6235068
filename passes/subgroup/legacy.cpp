#include "passes/subgroup/legacy.h"

#include <algorithm>

#include "passes/ir/constants.h"

namespace downshift::passes::subgroup {
namespace {

using Modernizer = std::optional<Value> (*)(Builder&, Instruction&);

Change modernize(Module& module, spv::Capability capability, std::string_view extension,
                 Modernizer modernizer) {
  ir::Header& header = module.header;
  if (!header.declares(capability) && !header.declares(extension)) {
    return Change::unchanged;
  }
  header.withdraw(capability);
  header.withdraw(extension);
  header.version = std::max(header.version, ir::Version::v1_3);
  rewrite(module, modernizer);
  return Change::changed;
}

// The core instruction takes the same operands, after a scope.
Value with_scope(Builder& b, Op opcode, const Instruction& legacy) {
  return emit_in_subgroup(b, opcode, Type(b.module(), legacy.type), legacy.operands);
}

std::optional<Value> modernize_ballot(Builder& b, Instruction& legacy) {
  switch (legacy.opcode) {
    case Op::OpSubgroupBallotKHR:
      return with_scope(b, Op::OpGroupNonUniformBallot, legacy);
    case Op::OpSubgroupFirstInvocationKHR:
      return with_scope(b, Op::OpGroupNonUniformBroadcastFirst, legacy);
    case Op::OpSubgroupReadInvocationKHR: {
      // Not every device can broadcast from a lane that is chosen at run time.
      const Value value = b.value(legacy.id(0));
      const Value lane = to_index(b.value(legacy.id(1)));
      return ir::is_constant(b.module(), lane.id()) ? broadcast(value, lane) : shuffle(value, lane);
    }
    default:
      return std::nullopt;
  }
}

std::optional<Value> modernize_vote(Builder& b, Instruction& legacy) {
  switch (legacy.opcode) {
    case Op::OpSubgroupAllKHR:
      return with_scope(b, Op::OpGroupNonUniformAll, legacy);
    case Op::OpSubgroupAnyKHR:
      return with_scope(b, Op::OpGroupNonUniformAny, legacy);
    case Op::OpSubgroupAllEqualKHR:
      return with_scope(b, Op::OpGroupNonUniformAllEqual, legacy);
    default:
      return std::nullopt;
  }
}

}  // namespace

Change modernize_ballots(Module& module) {
  return modernize(module, spv::Capability::SubgroupBallotKHR, "SPV_KHR_shader_ballot",
                   modernize_ballot);
}

Change modernize_votes(Module& module) {
  return modernize(module, spv::Capability::SubgroupVoteKHR, "SPV_KHR_subgroup_vote",
                   modernize_vote);
}

}  // namespace downshift::passes::subgroup
