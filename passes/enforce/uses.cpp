#include "passes/enforce/uses.h"

#include <algorithm>

#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"
#include "passes/subgroup/capabilities.h"

namespace downshift::passes::enforce {
namespace {

using ir::Instruction;
using ir::Type;
using spv::Op;

ir::Module& module_of(const Instruction& instruction) {
  return instruction.block()->function().module();
}

bool gives(const Instruction& instruction, Op kind, uint32_t width) {
  if (instruction.type == ir::Id::none) {
    return false;
  }
  const Type scalar = Type(module_of(instruction), instruction.type).scalar();
  return scalar.is(kind) && scalar.width() == width;
}

// Whether it points at a number of this width in one of these kinds of memory.
bool points_at(const Instruction& instruction, uint32_t width,
               std::initializer_list<spv::StorageClass> memories) {
  if (!instruction.is(Op::OpAccessChain, Op::OpInBoundsAccessChain, Op::OpPtrAccessChain)) {
    return false;
  }
  const Type pointer(module_of(instruction), instruction.type);
  const Type pointee = pointer.pointee();
  return (pointee.is_integer() || pointee.is_float()) && pointee.width() == width &&
         std::ranges::count(memories, pointer.storage_class()) != 0;
}

bool reads_draw_parameter(const Instruction& instruction) {
  using enum spv::BuiltIn;
  if (!instruction.is(Op::OpLoad)) {
    return false;
  }
  const auto built_in = ir::Decorations(module_of(instruction), instruction.id(0))
                            .get<spv::BuiltIn>(spv::Decoration::BuiltIn);
  return built_in == BaseVertex || built_in == BaseInstance || built_in == DrawIndex;
}

bool has_extended_type(const Instruction& operation) {
  if (!subgroup::is_move(operation) && !subgroup::is_arithmetic(operation) &&
      !operation.is(Op::OpGroupNonUniformAllEqual)) {
    return false;
  }
  const Type type = type_of(module_of(operation), operation.id(subgroup::subject_index(operation)));
  return type.is_integer() ? type.width() != 32 : type.is_float() && type.width() == 16;
}

}  // namespace

bool calls_for(const Instruction& instruction, spv::Capability capability) {
  using spv::Capability;
  using enum spv::StorageClass;
  switch (capability) {
    case Capability::Int8:
      return gives(instruction, Op::OpTypeInt, 8);
    case Capability::Int16:
      return gives(instruction, Op::OpTypeInt, 16);
    case Capability::Int64:
      return gives(instruction, Op::OpTypeInt, 64);
    case Capability::Float16:
      return gives(instruction, Op::OpTypeFloat, 16);
    case Capability::Float64:
      return gives(instruction, Op::OpTypeFloat, 64);
    case Capability::Int64Atomics:
      return instruction.opcode >= Op::OpAtomicLoad && instruction.opcode <= Op::OpAtomicXor &&
             gives(instruction, Op::OpTypeInt, 64);
    case Capability::StorageBuffer8BitAccess:
      return points_at(instruction, 8, {StorageBuffer, PhysicalStorageBuffer});
    case Capability::StorageBuffer16BitAccess:
      return points_at(instruction, 16, {StorageBuffer, PhysicalStorageBuffer, Uniform});
    case Capability::UniformAndStorageBuffer8BitAccess:
      return points_at(instruction, 8, {Uniform});
    case Capability::UniformAndStorageBuffer16BitAccess:
      return points_at(instruction, 16, {Uniform});
    case Capability::StoragePushConstant8:
      return points_at(instruction, 8, {PushConstant});
    case Capability::StoragePushConstant16:
      return points_at(instruction, 16, {PushConstant});
    case Capability::DrawParameters:
      return reads_draw_parameter(instruction);
    case Capability::GroupNonUniform:
      return is_subgroup_operation(instruction);
    case Capability::SubgroupBallotKHR:
      return instruction.is(Op::OpSubgroupBallotKHR, Op::OpSubgroupFirstInvocationKHR,
                            Op::OpSubgroupReadInvocationKHR);
    case Capability::SubgroupVoteKHR:
      return instruction.is(Op::OpSubgroupAllKHR, Op::OpSubgroupAnyKHR, Op::OpSubgroupAllEqualKHR);
    default:
      const std::optional<Feature> feature = subgroup::feature_of(instruction);
      return feature &&
             subgroup::declared_features({.capabilities = {capability}}).contains(*feature);
  }
}

bool calls_for(const Instruction& instruction, Usage usage) {
  switch (usage) {
    case Usage::extended_types:
      return has_extended_type(instruction);
    case Usage::dynamic_broadcast:
      return instruction.is(Op::OpGroupNonUniformBroadcast, Op::OpGroupNonUniformQuadBroadcast) &&
             !ir::is_constant(module_of(instruction), instruction.id(2));
    case Usage::clustered_rotate:
      return instruction.is(Op::OpGroupNonUniformRotateKHR) && instruction.operands.size() > 3;
    case Usage::quads_in_any_stage:
      const spv::ExecutionModel model = instruction.block()->function().entry_point->model;
      return subgroup::feature_of(instruction) == Feature::subgroup_quad &&
             model != spv::ExecutionModel::Fragment && model != spv::ExecutionModel::GLCompute;
  }
  return false;
}

bool is_subgroup_operation(const Instruction& instruction) {
  return (instruction.opcode >= Op::OpGroupNonUniformElect &&
          instruction.opcode <= Op::OpGroupNonUniformQuadSwap) ||
         instruction.is(Op::OpGroupNonUniformRotateKHR, Op::OpGroupNonUniformPartitionNV);
}

}  // namespace downshift::passes::enforce
