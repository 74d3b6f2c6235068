#include "passes/resize/descriptor_indices.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "passes/ir/analysis/pointers.h"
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

bool is_whole_binding(ir::Module& module, ir::Id pointer) {
  const auto paths = access_paths(module, pointer);
  return paths && std::ranges::any_of(*paths, [&](const ir::AccessPath& path) {
           return path.indices.empty() &&
                  ir::Decorations(module, path.root->result()).has(spv::Decoration::Binding);
         });
}

// What it takes to vary the descriptor that `instruction` picks at run time, if it picks one.
std::optional<Capability> picks_descriptor(ir::Module& module, const Instruction& instruction) {
  if (!is_access_chain(instruction) || instruction.operands.size() < 2 ||
      is_constant(module, instruction.id(1))) {
    return std::nullopt;
  }
  const Type pointer = type_of(module, instruction.id(0));
  const bool picks = pointer.pointee().is(Op::OpTypeArray, Op::OpTypeRuntimeArray) &&
                     is_whole_binding(module, instruction.id(0));
  return picks ? for_descriptor(pointer.pointee().element(), pointer.storage_class())
               : std::nullopt;
}

bool names_resource(ir::Module& module, const Instruction& instruction) {
  return instruction.type != ir::Id::none &&
         Type(module, instruction.type)
             .is(Op::OpTypePointer, Op::OpTypeImage, Op::OpTypeSampler, Op::OpTypeSampledImage);
}

// The pointers and handles that `user` makes of `id`, or passes it on as.
std::vector<const Instruction*> resources_from(ir::Id id, const Instruction& user) {
  ir::Module& module = user.module();
  std::vector<const Instruction*> found;
  if (user.is(Op::OpFunctionCall)) {
    size_t operand = 1;
    for (const Instruction* parameter : module.function(user.id(0)).parameters()) {
      if (user.id(operand++) == id) {
        found.push_back(parameter);
      }
    }
  } else if (user.is(Op::OpReturnValue)) {
    std::ranges::copy(module.users(user.block()->function().id()), std::back_inserter(found));
  } else {
    found.push_back(&user);
  }
  std::erase_if(found, [&](const Instruction* one) { return !names_resource(module, *one); });
  return found;
}

void mark_all_made_from(const Instruction& pick, std::unordered_set<ir::Id>& marked) {
  ir::Module& module = pick.module();
  std::vector<const Instruction*> pending = {&pick};
  while (!pending.empty()) {
    const ir::Id id = pending.back()->result();
    pending.pop_back();
    if (!marked.insert(id).second) {
      continue;
    }
    ir::Decorations(module, id).add(spv::Decoration::NonUniform);
    for (const Instruction* user : module.users(id)) {
      std::ranges::copy(resources_from(id, *user), std::back_inserter(pending));
    }
  }
}

}  // namespace

void mark_descriptor_indices(Lowering& lowering) {
  ir::Module& module = lowering.module;
  const std::vector<Capability>& available = lowering.options.target.non_uniform_indexing;
  std::set<Capability> missing;
  std::unordered_set<ir::Id> marked;
  for_each_instruction(module, [&](const Instruction& instruction) {
    const std::optional<Capability> needed = picks_descriptor(module, instruction);
    if (needed && std::ranges::count(available, *needed) == 0) {
      missing.insert(*needed);
    } else if (needed) {
      module.header.declare(*needed);
      ir::Decorations(module, instruction.id(1)).add(spv::Decoration::NonUniform);
      mark_all_made_from(instruction, marked);
    }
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
