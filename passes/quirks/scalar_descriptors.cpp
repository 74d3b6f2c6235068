#include "passes/quirks/scalar_descriptors.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "passes/ir/analysis/pointers.h"
#include "passes/ir/analysis/uniformity.h"
#include "passes/ir/analysis/workgroup_size.h"
#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"
#include "passes/subgroup/capabilities.h"

// An index need be uniform only among the lanes that are active at the access, and an optimizer may
// have hoisted its access chain out of that branch. So each access gets a new copy of its
// derivation: the instructions that lead from the descriptor array to its operand.
namespace downshift::passes::quirks {
namespace {

using ir::Id;
using ir::Instruction;
using ir::Type;
using spv::Op;

bool is_non_uniform(ir::Module& module, Id id) {
  return ir::Decorations(module, id).has(spv::Decoration::NonUniform);
}

bool is_image_or_sampler(Type type) {
  return type.is(Op::OpTypeImage, Op::OpTypeSampler, Op::OpTypeSampledImage);
}

// Whether it names a resource, or a part of one, without accessing it.
bool derives_resource(const Instruction& instruction) {
  if (instruction.is(Op::OpLoad, Op::OpCopyObject)) {
    const Type type(instruction.module(), instruction.type);
    return is_image_or_sampler(type) || (instruction.is(Op::OpCopyObject) && type.is_pointer());
  }
  return instruction.is(Op::OpAccessChain, Op::OpInBoundsAccessChain, Op::OpSampledImage,
                        Op::OpImage, Op::OpImageTexelPointer);
}

bool indexes_descriptors(const Instruction& chain) {
  ir::Module& module = chain.module();
  if (!is_access_chain(chain) || chain.operands.size() < 2) {
    return false;
  }
  const Type pointer = type_of(module, chain.id(0));
  if (!pointer.pointee().is(Op::OpTypeArray, Op::OpTypeRuntimeArray)) {
    return false;
  }
  const Type element = pointer.pointee().element();
  const ir::Decorations decorations(module, element.id());
  const bool is_buffer =
      (pointer.storage_class() == spv::StorageClass::Uniform ||
       pointer.storage_class() == spv::StorageClass::StorageBuffer) &&
      (decorations.has(spv::Decoration::Block) || decorations.has(spv::Decoration::BufferBlock));
  return is_buffer || is_image_or_sampler(element);
}

class Scalarizer {
 public:
  explicit Scalarizer(ir::Module& module) : module_(module) {}

  // Finds the accesses whose descriptor may differ between lanes with nothing to say so.
  bool find_accesses() {
    std::optional<ir::Uniformity> uniformity;  // Few shaders need it.
    for_each_instruction(module_, [&](Instruction& chain) {
      if (!indexes_descriptors(chain) || is_constant(module_, chain.id(1)) ||
          is_non_uniform(module_, chain.id(1))) {
        return;
      }
      if (!uniformity) {
        uniformity.emplace(module_);
      }
      if (!uniformity->is_uniform(chain.id(1), *chain.block())) {
        varying_chains_.insert(&chain);
        follow(chain);
      }
    });
    return !accesses_.empty();
  }

  void rewrite_accesses() {
    for (Instruction* access : accesses_) {
      ir::Builder b = ir::Builder::before(*access);
      // All broadcasts come first, since no image may be live where lanes wait for each other.
      std::unordered_map<const Instruction*, Id> indices;
      access->map_ids([&](Id operand) {
        broadcast_indices(b, operand, indices);
        return operand;
      });
      access->map_ids([&](Id operand) { return copy_derivation(b, operand, indices); });
    }
  }

 private:
  void follow(const Instruction& resource) {
    if (is_non_uniform(module_, resource.result())) {
      return;
    }
    for (Instruction* user : module_.users(resource.result())) {
      if (derives_resource(*user)) {
        follow(*user);
      } else if (is_unmarked_access(*user) && seen_.insert(user).second) {
        accesses_.push_back(user);
      }
    }
  }

  // A pointer that is selected, stored or returned is accessed somewhere else, and is left alone.
  bool is_unmarked_access(const Instruction& user) const {
    if (user.is(Op::OpFunctionCall)) {
      return std::ranges::none_of(
          module_.function(user.id(0)).parameters(),
          [&](const Instruction* parameter) { return is_marked_further_on(*parameter); });
    }
    const bool stores_pointer = user.is(Op::OpStore) && type_of(module_, user.id(1)).is_pointer();
    return !user.is(Op::OpPhi, Op::OpSelect, Op::OpReturnValue, Op::OpPtrAccessChain) &&
           !stores_pointer && !ir::is_debug_info(user) && !is_non_uniform(module_, user.result());
  }

  bool is_marked_further_on(const Instruction& resource) const {
    return is_non_uniform(module_, resource.result()) ||
           std::ranges::any_of(module_.users(resource.result()), [&](const Instruction* user) {
             return derives_resource(*user) ? is_marked_further_on(*user)
                                            : !is_unmarked_access(*user);
           });
  }

  void broadcast_indices(ir::Builder& b, Id resource,
                         std::unordered_map<const Instruction*, Id>& indices) const {
    const Instruction& step = module_.definition(resource);
    if (!derives_resource(step) || is_non_uniform(module_, resource)) {
      return;
    }
    if (varying_chains_.contains(&step)) {
      indices[&step] = subgroup::broadcast_first(to_index(b.value(step.id(1)))).id();
    }
    for (const ir::Operand operand : step.operands) {
      if (operand.is_id()) {
        broadcast_indices(b, operand.id(), indices);
      }
    }
  }

  Id copy_derivation(ir::Builder& b, Id resource,
                     const std::unordered_map<const Instruction*, Id>& indices) const {
    const Instruction& step = module_.definition(resource);
    if (!derives_resource(step)) {
      return resource;
    }
    std::vector<ir::Operand> operands;
    for (const ir::Operand operand : step.operands) {
      operands.push_back(operand.is_id() ? copy_derivation(b, operand.id(), indices) : operand);
    }
    if (const auto index = indices.find(&step); index != indices.end()) {
      operands[1] = index->second;
    }
    const Id copy = b.emit(step.opcode, Type(module_, step.type), operands).id();
    ir::Decorations(module_, resource).copy_to(ir::Decorations(module_, copy));
    return copy;
  }

  ir::Module& module_;
  std::unordered_set<const Instruction*> varying_chains_;
  std::unordered_set<const Instruction*> seen_;
  std::vector<Instruction*> accesses_;
};

}  // namespace

ir::Change scalarize_descriptors(ir::Module& module, Lowering& lowering) {
  const Options& options = lowering.options;
  Scalarizer scalarizer(module);
  if (options.subgroup_size == 1 || !scalarizer.find_accesses()) {
    return ir::Change::unchanged;
  }
  // Without workgroup memory, a ballot that the driver lacks may have no emulation.
  const Target& target = options.target;
  if (std::ranges::count(target.stages_without_subgroups, lowering.require_stage().model) != 0 ||
      (!target.features.contains(Feature::subgroup_ballot) &&
       !target.features.contains(Feature::subgroup_shuffle) &&
       !has_workgroups(module.entry_points.front()))) {
    lowering.notes.emplace_back(
        "scalar_descriptors: left alone, since the driver cannot broadcast in this stage");
    return ir::Change::unchanged;
  }
  scalarizer.rewrite_accesses();
  module.header.version = std::max(module.header.version, ir::Version::v1_3);
  subgroup::settle_capabilities(module);
  return ir::Change::changed;
}

}  // namespace downshift::passes::quirks
