#include "passes/resize/descriptor_indices.h"

#include <set>
#include <unordered_set>

#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"

namespace downshift::passes::resize {
namespace {

using ir::Instruction;
using ir::Type;
using spv::Capability;
using spv::Op;
using spv::StorageClass;

Capability for_image(const Instruction& image) {
  const auto dimension = image.literal<spv::Dim>(1);
  const bool is_storage = image.literal(5) == 2;
  if (dimension == spv::Dim::SubpassData) {
    return Capability::InputAttachmentArrayNonUniformIndexing;
  }
  if (dimension == spv::Dim::Buffer) {
    return is_storage ? Capability::StorageTexelBufferArrayNonUniformIndexing
                      : Capability::UniformTexelBufferArrayNonUniformIndexing;
  }
  return is_storage ? Capability::StorageImageArrayNonUniformIndexing
                    : Capability::SampledImageArrayNonUniformIndexing;
}

std::optional<Capability> for_descriptor(Type descriptor, StorageClass storage) {
  ir::Module& module = descriptor.module();
  if (storage == StorageClass::StorageBuffer ||
      ir::Decorations(module, descriptor.id()).has(spv::Decoration::BufferBlock)) {
    return Capability::StorageBufferArrayNonUniformIndexing;
  }
  if (storage == StorageClass::Uniform) {
    return Capability::UniformBufferArrayNonUniformIndexing;
  }
  if (descriptor.is(Op::OpTypeSampler)) {
    return Capability::SampledImageArrayNonUniformIndexing;
  }
  if (descriptor.is(Op::OpTypeSampledImage)) {
    return for_image(module.definition(descriptor.definition().id(0)));
  }
  return descriptor.is(Op::OpTypeImage) ? std::optional(for_image(descriptor.definition()))
                                        : std::nullopt;
}

// What it takes to vary the descriptor that `instruction` picks at run time, if it picks one.
std::optional<Capability> picks_descriptor(ir::Module& module, const Instruction& instruction) {
  if (!instruction.is(Op::OpAccessChain, Op::OpInBoundsAccessChain) ||
      instruction.operands.size() < 2 || is_constant(module, instruction.id(1)) ||
      !ir::Decorations(module, instruction.id(0)).has(spv::Decoration::Binding)) {
    return std::nullopt;
  }
  const Type pointer = type_of(module, instruction.id(0));
  return pointer.pointee().is(Op::OpTypeArray, Op::OpTypeRuntimeArray)
             ? for_descriptor(pointer.pointee().element(), pointer.storage_class())
             : std::nullopt;
}

bool names_resource(ir::Module& module, const Instruction& instruction) {
  return instruction.type != ir::Id::none &&
         Type(module, instruction.type)
             .is(Op::OpTypePointer, Op::OpTypeImage, Op::OpTypeSampler, Op::OpTypeSampledImage);
}

}  // namespace

void mark_descriptor_indices(Lowering& lowering) {
  ir::Module& module = lowering.module;
  const std::vector<Capability>& available = lowering.options.target.non_uniform_indexing;
  std::set<Capability> missing;
  std::unordered_set<ir::Id> marked;
  const auto is_marked = [&](ir::Operand operand) {
    return operand.is_id() && marked.contains(operand.id());
  };

  for_each_instruction(module, [&](const Instruction& instruction) {
    if (const std::optional<Capability> needed = picks_descriptor(module, instruction)) {
      if (std::ranges::count(available, *needed) == 0) {
        missing.insert(*needed);
        return;
      }
      module.header.declare(*needed);
      ir::Decorations(module, instruction.id(1)).add(spv::Decoration::NonUniform);
    } else if (std::ranges::none_of(instruction.operands, is_marked) ||
               !names_resource(module, instruction)) {
      return;
    }
    marked.insert(instruction.result());
    ir::Decorations(module, instruction.result()).add(spv::Decoration::NonUniform);
  });

  if (!marked.empty()) {
    module.header.declare(Capability::ShaderNonUniform);
    if (module.header.version < ir::Version::v1_5) {
      module.header.declare("SPV_EXT_descriptor_indexing");
    }
  }
  for (const Capability capability : missing) {
    lowering.notes.push_back(std::string("subgroup_size: the device lacks ") +
                             spv::CapabilityToString(capability) +
                             ", so such an index must be the same in neighbouring subgroups");
  }
}

}  // namespace downshift::passes::resize
