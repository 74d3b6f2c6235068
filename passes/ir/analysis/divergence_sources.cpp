#include "passes/ir/analysis/divergence_sources.h"

#include "passes/ir/decorations.h"
#include "passes/ir/grammar.h"
#include "passes/ir/type.h"

namespace downshift::ir {
namespace {

using spv::BuiltIn;
using spv::Decoration;
using spv::Op;
using spv::StorageClass;

// A subgroup may span primitives, draws of a multi-draw, and views, so none of theirs is listed.
Divergence divergence_of_input(const Decorations& decorations) {
  switch (decorations.get<BuiltIn>(Decoration::BuiltIn).value_or(BuiltIn::Max)) {
    case BuiltIn::NumWorkgroups:
    case BuiltIn::WorkgroupId:
    case BuiltIn::WorkgroupSize:
    case BuiltIn::NumSubgroups:
    case BuiltIn::SubgroupSize:
    case BuiltIn::DeviceIndex:
      return Divergence::none;
    case BuiltIn::SubgroupId:
      return Divergence::subgroups;
    default:
      return Divergence::invocations;
  }
}

// Compilers put some decorations on a block's variable, and some on each of its members.
struct BlockDecorations {
  bool is_uniform_block = false;
  bool is_read_only = false;
  bool is_volatile = false;
};

BlockDecorations decorations_of_block(const Instruction& variable) {
  Module& module = variable.module();
  const Decorations whole(module, variable.result());
  BlockDecorations found{.is_read_only = whole.has(Decoration::NonWritable),
                         .is_volatile = whole.has(Decoration::Volatile)};
  Type block = Type(module, variable.type).pointee();
  while (block.is(Op::OpTypeArray, Op::OpTypeRuntimeArray)) {
    block = block.element();
  }
  if (block.is(Op::OpTypeStruct)) {
    const Decorations type(module, block.id());
    bool has_writable_member = false;
    for (uint32_t i = 0; i < block.element_count(); ++i) {
      has_writable_member = has_writable_member || !type.member(i).has(Decoration::NonWritable);
      found.is_volatile = found.is_volatile || type.member(i).has(Decoration::Volatile);
    }
    found.is_read_only = found.is_read_only || !has_writable_member;
    found.is_uniform_block =
        variable.literal<StorageClass>(0) == StorageClass::Uniform && type.has(Decoration::Block);
  }
  return found;
}

// The lanes of a subgroup that read one address together get one value. Other subgroups may read
// before or after a write.
Divergence divergence_of_shared_memory(const Instruction& root) {
  if (!root.is(Op::OpVariable)) {
    return Divergence::subgroups;
  }
  const BlockDecorations block = decorations_of_block(root);
  if (block.is_volatile) {
    return Divergence::invocations;
  }
  return block.is_uniform_block || block.is_read_only ? Divergence::none : Divergence::subgroups;
}

bool is_reduction(const Instruction& operation) {
  return operation.literal<spv::GroupOperation>(1) == spv::GroupOperation::Reduce;
}

}  // namespace

std::optional<Divergence> divergence_of_memory(const Instruction& root, StorageClass storage) {
  switch (storage) {
    case StorageClass::Function:
    case StorageClass::Private:
      return root.is(Op::OpVariable) ? std::nullopt : std::optional(Divergence::invocations);
    case StorageClass::Input:
      return divergence_of_input(Decorations(root.module(), root.result()));
    case StorageClass::PushConstant:
    case StorageClass::UniformConstant:
      return Divergence::none;
    case StorageClass::Uniform:
    case StorageClass::StorageBuffer:
    case StorageClass::PhysicalStorageBuffer:
    case StorageClass::Workgroup:
      return divergence_of_shared_memory(root);
    default:
      return Divergence::invocations;
  }
}

bool is_subgroup_uniform(const Instruction& instruction) {
  if (instruction.opcode >= Op::OpGroupNonUniformIAdd &&
      instruction.opcode <= Op::OpGroupNonUniformLogicalXor) {
    return is_reduction(instruction);
  }
  return instruction.is(Op::OpGroupNonUniformAll, Op::OpGroupNonUniformAny,
                        Op::OpGroupNonUniformAllEqual, Op::OpGroupNonUniformBallot,
                        Op::OpGroupNonUniformBroadcastFirst, Op::OpSubgroupBallotKHR,
                        Op::OpSubgroupFirstInvocationKHR, Op::OpSubgroupAllKHR,
                        Op::OpSubgroupAnyKHR, Op::OpSubgroupAllEqualKHR);
}

bool is_function_of_operands(const Instruction& instruction) {
  if (instruction.is(Op::OpGroupNonUniformBallotBitCount)) {
    return is_reduction(instruction);
  }
  // The images that these read cannot change, and none takes a derivative.
  return is_pure(instruction) ||
         instruction.is(Op::OpVariable, Op::OpGroupNonUniformBallotBitExtract,
                        Op::OpGroupNonUniformBallotFindLSB, Op::OpGroupNonUniformBallotFindMSB,
                        Op::OpImageFetch, Op::OpImageSampleExplicitLod,
                        Op::OpImageSampleDrefExplicitLod, Op::OpImageQuerySize,
                        Op::OpImageQuerySizeLod, Op::OpImageQueryLevels, Op::OpImageQuerySamples);
}

}  // namespace downshift::ir
