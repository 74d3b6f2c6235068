#include "passes/subgroup/operations.h"

#include "passes/ir/builder/built_ins.h"

namespace downshift::passes::subgroup {
namespace {

bool has_group_operation(const Instruction& instruction) {
  return is_arithmetic(instruction) || instruction.is(Op::OpGroupNonUniformBallotBitCount);
}

std::optional<Feature> feature_of(spv::GroupOperation operation) {
  switch (operation) {
    case spv::GroupOperation::Reduce:
    case spv::GroupOperation::InclusiveScan:
    case spv::GroupOperation::ExclusiveScan:
      return Feature::subgroup_arithmetic;
    case spv::GroupOperation::ClusteredReduce:
      return Feature::subgroup_clustered;
    default:
      return std::nullopt;  // Partitioned operations are the driver's own business.
  }
}

}  // namespace

std::optional<Feature> feature_of(const Instruction& instruction) {
  switch (instruction.opcode) {
    case Op::OpGroupNonUniformAll:
    case Op::OpGroupNonUniformAny:
    case Op::OpGroupNonUniformAllEqual:
      return Feature::subgroup_vote;
    case Op::OpGroupNonUniformBroadcast:
    case Op::OpGroupNonUniformBroadcastFirst:
    case Op::OpGroupNonUniformBallot:
    case Op::OpGroupNonUniformInverseBallot:
    case Op::OpGroupNonUniformBallotBitExtract:
    case Op::OpGroupNonUniformBallotBitCount:
    case Op::OpGroupNonUniformBallotFindLSB:
    case Op::OpGroupNonUniformBallotFindMSB:
      return Feature::subgroup_ballot;
    case Op::OpGroupNonUniformShuffle:
    case Op::OpGroupNonUniformShuffleXor:
      return Feature::subgroup_shuffle;
    case Op::OpGroupNonUniformShuffleUp:
    case Op::OpGroupNonUniformShuffleDown:
      return Feature::subgroup_shuffle_relative;
    case Op::OpGroupNonUniformQuadBroadcast:
    case Op::OpGroupNonUniformQuadSwap:
      return Feature::subgroup_quad;
    case Op::OpGroupNonUniformRotateKHR:
      return Feature::subgroup_rotate;
    default:
      return is_arithmetic(instruction) ? feature_of(group_operation_of(instruction))
                                        : std::nullopt;
  }
}

bool is_move(const Instruction& instruction) {
  return instruction.is(Op::OpGroupNonUniformBroadcast, Op::OpGroupNonUniformBroadcastFirst,
                        Op::OpGroupNonUniformShuffle, Op::OpGroupNonUniformShuffleXor,
                        Op::OpGroupNonUniformShuffleUp, Op::OpGroupNonUniformShuffleDown,
                        Op::OpGroupNonUniformQuadBroadcast, Op::OpGroupNonUniformQuadSwap,
                        Op::OpGroupNonUniformRotateKHR);
}

bool is_arithmetic(const Instruction& instruction) {
  return instruction.opcode >= Op::OpGroupNonUniformIAdd &&
         instruction.opcode <= Op::OpGroupNonUniformLogicalXor;
}

// The layout is: scope, [group operation], subject, [selector], [cluster size].
size_t subject_index(const Instruction& instruction) {
  return has_group_operation(instruction) ? 2 : 1;
}

Value subject_of(Builder& b, const Instruction& instruction) {
  return b.value(instruction.id(subject_index(instruction)));
}

Value selector_of(Builder& b, const Instruction& instruction) {
  return to_index(b.value(instruction.id(2)));
}

spv::GroupOperation group_operation_of(const Instruction& instruction) {
  return instruction.literal<spv::GroupOperation>(1);
}

std::optional<Value> cluster_size_of(Builder& b, const Instruction& instruction) {
  constexpr size_t index = 3;  // For rotations and for arithmetic alike.
  if (instruction.operands.size() <= index) {
    return std::nullopt;
  }
  return to_index(b.value(instruction.id(index)));
}

Value repeat_on(Value subject, const Instruction& instruction) {
  std::vector<ir::Operand> operands(instruction.operands.begin(), instruction.operands.end());
  operands.at(subject_index(instruction)) = subject;
  return subject.builder().emit(instruction.opcode, subject.type(), operands);
}

Value emit_in_subgroup(Builder& b, Op opcode, Type type, ir::Operands operands) {
  const Value scope = b.u32(static_cast<uint32_t>(spv::Scope::Subgroup));
  const Value result = b.emit(opcode, type, {scope});
  b.module().definition(result.id()).add_operands(operands);
  return result;
}

Value lane_id(Builder& b) {
  return ir::load_built_in(b, spv::BuiltIn::SubgroupLocalInvocationId, b.uint());
}

Value ballot(Value predicate) {
  Builder& b = predicate.builder();
  return emit_in_subgroup(b, Op::OpGroupNonUniformBallot, b.uint().vector(4), {predicate});
}

Value shuffle(Value value, Value lane) {
  return emit_in_subgroup(value.builder(), Op::OpGroupNonUniformShuffle, value.type(),
                          {value, lane});
}

Value shuffle_xor(Value value, uint32_t mask) {
  Builder& b = value.builder();
  return emit_in_subgroup(b, Op::OpGroupNonUniformShuffleXor, value.type(), {value, b.u32(mask)});
}

Value broadcast(Value value, Value lane) {
  return emit_in_subgroup(value.builder(), Op::OpGroupNonUniformBroadcast, value.type(),
                          {value, lane});
}

Value broadcast_first(Value value) {
  return emit_in_subgroup(value.builder(), Op::OpGroupNonUniformBroadcastFirst, value.type(),
                          {value});
}

Value reduce(Op opcode, Value value) {
  return emit_in_subgroup(value.builder(), opcode, value.type(),
                          {spv::GroupOperation::Reduce, value});
}

}  // namespace downshift::passes::subgroup
