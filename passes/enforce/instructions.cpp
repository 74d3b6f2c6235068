// Maps each instruction to the capabilities and device features that it requires.

#include <algorithm>
#include <utility>

#include "passes/enforce/demands.h"
#include "passes/ir/analysis/pointers.h"
#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"
#include "passes/ir/transform/rewrite.h"
#include "passes/subgroup/capabilities.h"

namespace downshift::passes::enforce {
namespace {

using ir::Instruction;
using ir::Type;
using spv::Op;

bool gives(const Instruction& instruction, Op kind, uint32_t width) {
  if (instruction.type == ir::Id::none) {
    return false;
  }
  const Type scalar = Type(instruction.module(), instruction.type).scalar();
  return scalar.is(kind) && scalar.width() == width;
}

// Whether it points at a number of this width in one of these kinds of memory.
bool points_at(const Instruction& instruction, uint32_t width,
               std::initializer_list<spv::StorageClass> memories) {
  if (!instruction.is(Op::OpAccessChain, Op::OpInBoundsAccessChain, Op::OpPtrAccessChain)) {
    return false;
  }
  const Type pointer(instruction.module(), instruction.type);
  const Type pointee = pointer.pointee();
  return (pointee.is_integer() || pointee.is_float()) && pointee.width() == width &&
         std::ranges::count(memories, pointer.storage_class()) != 0;
}

bool accesses_narrow_interface(const Instruction& access) {
  if (!access.is(Op::OpLoad, Op::OpStore)) {
    return false;
  }
  const Type pointer = type_of(access.module(), access.id(0));
  if (!pointer.is(Op::OpTypePointer) || (pointer.storage_class() != spv::StorageClass::Input &&
                                         pointer.storage_class() != spv::StorageClass::Output)) {
    return false;
  }
  const Type pointee = pointer.pointee();
  return (pointee.is_integer() || pointee.is_float()) && pointee.width() == 16;
}

// The built-in that a load or store accesses, be it a variable or a member of a block.
std::optional<spv::BuiltIn> built_in_named_by(const Instruction& access) {
  if (!access.is(Op::OpLoad, Op::OpStore)) {
    return std::nullopt;
  }
  ir::Module& module = access.module();
  const auto [root, indices] = access_path(module, access.id(0));
  ir::Decorations decorations(module, root->result());
  if (!root->is(Op::OpVariable) || decorations.has(spv::Decoration::BuiltIn)) {
    return decorations.get<spv::BuiltIn>(spv::Decoration::BuiltIn);
  }
  // gl_in and gl_out are arrays of blocks.
  const Type pointee = Type(module, root->type).pointee();
  const size_t depth = pointee.is(Op::OpTypeArray) ? 1 : 0;
  const Type block = depth == 0 ? pointee : pointee.element();
  if (block.is(Op::OpTypeStruct) && indices.size() > depth) {
    const auto member = static_cast<uint32_t>(known_integer(module, indices[depth]).value_or(0));
    decorations = ir::Decorations(module, block.id()).member(member);
  }
  return decorations.get<spv::BuiltIn>(spv::Decoration::BuiltIn);
}

bool names_built_in(const Instruction& instruction, std::initializer_list<spv::BuiltIn> any_of) {
  const std::optional<spv::BuiltIn> built_in = built_in_named_by(instruction);
  return built_in && std::ranges::count(any_of, *built_in) != 0;
}

bool is_atomic(const Instruction& instruction) {
  return (instruction.opcode >= Op::OpAtomicLoad && instruction.opcode <= Op::OpAtomicXor) ||
         instruction.is(Op::OpAtomicFAddEXT, Op::OpAtomicFMinEXT, Op::OpAtomicFMaxEXT);
}

// Whether a device's supported stages apply to it.
bool is_subgroup_operation(const Instruction& instruction) {
  return (instruction.opcode >= Op::OpGroupNonUniformElect &&
          instruction.opcode <= Op::OpGroupNonUniformQuadSwap) ||
         instruction.is(Op::OpGroupNonUniformRotateKHR, Op::OpGroupNonUniformPartitionNV);
}

// Whether it reads or writes a storage image whose type leaves the format open.
bool lacks_a_format(const Instruction& access) {
  constexpr size_t dimension = 1;
  constexpr size_t format = 6;
  const Instruction& image = type_of(access.module(), access.id(0)).definition();
  return image.literal<spv::ImageFormat>(format) == spv::ImageFormat::Unknown &&
         image.literal<spv::Dim>(dimension) != spv::Dim::SubpassData;
}

bool reads_without_format(const Instruction& instruction) {
  return instruction.is(Op::OpImageRead, Op::OpImageSparseRead) && lacks_a_format(instruction);
}

bool writes_without_format(const Instruction& instruction) {
  return instruction.is(Op::OpImageWrite) && lacks_a_format(instruction);
}

// Of the pointer that is the first operand, whether or not it has a type.
spv::StorageClass storage_accessed_by(const Instruction& access) {
  return type_of(access.module(), access.id(0)).definition().literal<spv::StorageClass>(0);
}

bool writes_a_resource(const Instruction& instruction) {
  using enum spv::StorageClass;
  if (!instruction.is(Op::OpStore, Op::OpCopyMemory) &&
      (!is_atomic(instruction) || instruction.is(Op::OpAtomicLoad))) {
    return instruction.is(Op::OpImageWrite);
  }
  const spv::StorageClass storage = storage_accessed_by(instruction);
  return storage == StorageBuffer || storage == PhysicalStorageBuffer || storage == Uniform ||
         storage == Image;
}

// As "shaderSharedFloat32AtomicAdd". Empty for the 32-bit integers that every device has.
std::string feature_for_atomic(const Instruction& atomic) {
  ir::Module& module = atomic.module();
  const Type type =
      atomic.is(Op::OpAtomicStore) ? type_of(module, atomic.id(3)) : Type(module, atomic.type);
  const spv::StorageClass storage = storage_accessed_by(atomic);
  std::string name = "shaderBuffer";
  if (storage == spv::StorageClass::Image) {
    name = "shaderImage";
  } else if (storage == spv::StorageClass::Workgroup ||
             storage == spv::StorageClass::TaskPayloadWorkgroupEXT) {
    name = "shaderShared";
  }
  if (!type.is(Op::OpTypeFloat)) {
    return type.is(Op::OpTypeInt) && type.width() == 64 ? name + "Int64Atomics" : "";
  }
  name += "Float" + std::to_string(type.width());
  if (atomic.is(Op::OpAtomicFMinEXT, Op::OpAtomicFMaxEXT)) {
    return name + "AtomicMinMax";
  }
  return name + (atomic.is(Op::OpAtomicFAddEXT) ? "AtomicAdd" : "Atomics");
}

// Empty where every device allows it.
std::string feature_for_stores(spv::ExecutionModel model) {
  using enum spv::ExecutionModel;
  if (model == Vertex || model == TessellationControl || model == TessellationEvaluation ||
      model == Geometry) {
    return "vertexPipelineStoresAndAtomics";
  }
  return model == Fragment ? "fragmentStoresAndAtomics" : "";
}

bool has_extended_type(const Instruction& operation) {
  if (!subgroup::is_move(operation) && !subgroup::is_arithmetic(operation) &&
      !operation.is(Op::OpGroupNonUniformAllEqual)) {
    return false;
  }
  const Type type = type_of(operation.module(), operation.id(subgroup::subject_index(operation)));
  return type.is_integer() ? type.width() != 32 : type.is_float() && type.width() == 16;
}

// Capabilities whose instructions have something in common in their names.
bool is_named_for(const Instruction& instruction, spv::Capability capability) {
  using enum spv::Capability;
  static constexpr auto stems = std::to_array<std::pair<spv::Capability, std::string_view>>({
      {CooperativeMatrixKHR, "OpCooperativeMatrix"},
      {DemoteToHelperInvocation, "OpDemote"},
      {ExpectAssumeKHR, "OpAssume"},
      {ExpectAssumeKHR, "OpExpect"},
      {FragmentShaderPixelInterlockEXT, "OpBeginInvocationInterlock"},
      {FragmentShaderSampleInterlockEXT, "OpBeginInvocationInterlock"},
      {DotProduct, "OpSDot"},
      {DotProduct, "OpSUDot"},
      {DotProduct, "OpUDot"},
      {RayQueryKHR, "OpRayQuery"},
      {RayTracingKHR, "OpTraceRay"},
      {ShaderClockKHR, "OpReadClock"},
      {SparseResidency, "OpImageSparse"},
  });
  return std::ranges::any_of(stems, [&](const auto& stem) {
    return stem.first == capability &&
           std::string_view(spv::OpToString(instruction.opcode)).starts_with(stem.second);
  });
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
      return is_atomic(instruction) && gives(instruction, Op::OpTypeInt, 64);
    case Capability::AtomicFloat16AddEXT:
    case Capability::AtomicFloat32AddEXT:
    case Capability::AtomicFloat64AddEXT:
      return instruction.is(Op::OpAtomicFAddEXT);
    case Capability::AtomicFloat16MinMaxEXT:
    case Capability::AtomicFloat32MinMaxEXT:
    case Capability::AtomicFloat64MinMaxEXT:
      return instruction.is(Op::OpAtomicFMinEXT, Op::OpAtomicFMaxEXT);
    case Capability::StorageImageReadWithoutFormat:
      return reads_without_format(instruction);
    case Capability::StorageImageWriteWithoutFormat:
      return writes_without_format(instruction);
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
    case Capability::StorageInputOutput16:
      return accesses_narrow_interface(instruction);
    case Capability::SampleRateShading:
      return names_built_in(instruction, {spv::BuiltIn::SampleId, spv::BuiltIn::SamplePosition});
    case Capability::MultiViewport:
    case Capability::ShaderViewportIndex:
    case Capability::ShaderLayer:
    case Capability::ShaderViewportIndexLayerEXT:
      return names_built_in(instruction, {spv::BuiltIn::ViewportIndex, spv::BuiltIn::Layer});
    case Capability::DrawParameters:
      return names_built_in(instruction, {spv::BuiltIn::BaseVertex, spv::BuiltIn::BaseInstance,
                                          spv::BuiltIn::DrawIndex});
    case Capability::ClipDistance:
      return names_built_in(instruction, {spv::BuiltIn::ClipDistance});
    case Capability::CullDistance:
      return names_built_in(instruction, {spv::BuiltIn::CullDistance});
    case Capability::GroupNonUniform:
      return is_subgroup_operation(instruction);
    case Capability::SubgroupBallotKHR:
      return instruction.is(Op::OpSubgroupBallotKHR, Op::OpSubgroupFirstInvocationKHR,
                            Op::OpSubgroupReadInvocationKHR);
    case Capability::SubgroupVoteKHR:
      return instruction.is(Op::OpSubgroupAllKHR, Op::OpSubgroupAnyKHR, Op::OpSubgroupAllEqualKHR);
    default:
      const std::optional<Feature> feature = subgroup::feature_of(instruction);
      return feature
                 ? subgroup::declared_features({.capabilities = {capability}}).contains(*feature)
                 : is_named_for(instruction, capability);
  }
}

void add_subgroup_demands(EntryDemands& entry) {
  const spv::ExecutionModel model = entry.entry_point.model;
  bool is_first = true;
  for (const Instruction* operation : entry.code) {
    if (!is_subgroup_operation(*operation)) {
      continue;
    }
    if (std::exchange(is_first, false)) {
      entry.add({.kind = Demand::Kind::subgroup_stage,
                 .amount = static_cast<uint32_t>(model),
                 .text = describe(*operation) + " needs subgroup operations in the " +
                         spv::ExecutionModelToString(model) + " stage"},
                operation);
    }
    if (has_extended_type(*operation)) {
      entry.need_feature("shaderSubgroupExtendedTypes", operation);
    }
    if (operation->is(Op::OpGroupNonUniformBroadcast, Op::OpGroupNonUniformQuadBroadcast) &&
        !ir::is_constant(entry.module, operation->id(2))) {
      entry.need_feature("subgroupBroadcastDynamicId", operation);
    }
    if (operation->is(Op::OpGroupNonUniformRotateKHR) && operation->operands.size() > 3) {
      entry.need_feature("shaderSubgroupRotateClustered", operation);
    }
    if (subgroup::feature_of(*operation) == Feature::subgroup_quad &&
        model != spv::ExecutionModel::Fragment && model != spv::ExecutionModel::GLCompute) {
      entry.need_feature("subgroupQuadOperationsInAllStages", operation);
    }
  }
}

void add_instruction_demands(EntryDemands& entry) {
  const std::string for_stores = feature_for_stores(entry.entry_point.model);
  for (const Instruction* instruction : entry.code) {
    if (!for_stores.empty() && writes_a_resource(*instruction)) {
      entry.need_feature(for_stores, instruction);
    }
    if (const std::string name = is_atomic(*instruction) ? feature_for_atomic(*instruction) : "";
        !name.empty()) {
      entry.need_feature(name, instruction);
    }
    if (reads_without_format(*instruction)) {
      entry.need_feature("shaderStorageImageReadWithoutFormat", instruction);
    }
    if (writes_without_format(*instruction)) {
      entry.need_feature("shaderStorageImageWriteWithoutFormat", instruction);
    }
  }
}

}  // namespace downshift::passes::enforce
