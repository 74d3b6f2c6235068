#include "passes/checks/uniformity.h"

#include <algorithm>
#include <unordered_set>

#include "passes/checks/variables.h"
#include "passes/ir/builder/built_ins.h"
#include "passes/ir/decorations.h"
#include "passes/subgroup/operations.h"

namespace downshift::passes::checks {
namespace {

using spv::Capability;
using spv::StorageClass;

constexpr Wording varying_descriptor = {
    "indexes the descriptors of {name} with {0}, and another lane with {1}, without NonUniform",
    "Wrap the index in nonuniformEXT() or NonUniformResourceIndex()."};
constexpr Wording varying_lane_operand = {
    "gives {0}, and another lane {1}, as an operand of {name} that must be uniform",
    "Use a shuffle, which takes any lane."};
constexpr Wording divergent_derivative = {
    "takes a derivative while part of its quad is discarded or on another path",
    "Take it before the branch or discard, use demote, or give an explicit level of detail."};
constexpr Wording elected_helper = {
    "leaves a side effect to the elected lane, which can be a helper, whose writes are lost",
    "Elect inside `if (!gl_HelperInvocation)`."};

bool takes_derivative(const Instruction& instruction) {
  return (instruction.opcode >= Op::OpDPdx && instruction.opcode <= Op::OpFwidthCoarse) ||
         instruction.is(Op::OpImageSampleImplicitLod, Op::OpImageSampleDrefImplicitLod,
                        Op::OpImageSampleProjImplicitLod, Op::OpImageSampleProjDrefImplicitLod,
                        Op::OpImageSparseSampleImplicitLod, Op::OpImageSparseSampleDrefImplicitLod,
                        Op::OpImageQueryLod);
}

// The operand that SPIR-V wants the same in all lanes.
std::optional<size_t> uniform_operand(const Instruction& instruction) {
  if (instruction.is(Op::OpGroupNonUniformBroadcast, Op::OpGroupNonUniformQuadBroadcast,
                     Op::OpGroupNonUniformRotateKHR)) {
    return 2;
  }
  return instruction.is(Op::OpGroupNonUniformInverseBallot) ? std::optional(1) : std::nullopt;
}

bool is_resource(StorageClass storage) {
  return storage == StorageClass::UniformConstant || storage == StorageClass::Uniform ||
         storage == StorageClass::StorageBuffer;
}

bool writes_memory(const Instruction& instruction) {
  const auto kind = access_kind(instruction);
  if (kind != AccessKind::write && kind != AccessKind::atomic_write) {
    return instruction.is(Op::OpImageWrite);
  }
  const StorageClass storage = type_of(instruction.module(), instruction.id(0)).storage_class();
  return is_resource(storage) || storage == StorageClass::PhysicalStorageBuffer ||
         storage == StorageClass::Image;
}

// The four bits of this lane's quad in a ballot of the lanes that are here.
Value active_in_quad(Builder& b) {
  const Value lanes = subgroup::ballot(b.one(b.boolean()));
  const Value lane = subgroup::lane_id(b);
  const Value word = lanes[lane >> 5];
  return word >> (lane & 28) & 15;
}

class UniformityCheck {
 public:
  explicit UniformityCheck(CheckedShader& shader) : shader_(shader), module_(shader.module) {}

  void run() {
    for (Instruction* instruction : shader_.code) {
      if (takes_derivative(*instruction)) {
        check_derivative(*instruction);
      } else if (const auto operand = uniform_operand(*instruction)) {
        check_lane_operand(*instruction, *operand);
      } else if (instruction->is(Op::OpGroupNonUniformElect)) {
        check_election(*instruction);
      } else if (access_kind(*instruction) || instruction->is(Op::OpImageTexelPointer)) {
        check_descriptor(*instruction);
      }
    }
    if (whole_quad_ != Id::none) {
      remember_whole_quads();
    }
  }

 private:
  SiteIndex site_at(const Instruction& instruction, Wording wording, std::string name = "") const {
    return shader_.add_site(
        instruction, {.check = Check::uniformity, .wording = wording, .name = std::move(name)});
  }

  bool can_compare_lanes() const {
    const auto& lacking = shader_.lowering.options.target.stages_without_subgroups;
    if (std::ranges::find(lacking, shader_.entry_point.model) == lacking.end()) {
      shader_.require_subgroups(Capability::GroupNonUniformBallot);
      return true;
    }
    shader_.leave_unchecked(
        "uniformity is not checked, because the device has no subgroup operations in this stage");
    return false;
  }

  bool is_marked(Id id) const {
    return ir::Decorations(module_, id).has(spv::Decoration::NonUniform);
  }

  // Compilers differ in which of the index, the pointer and the loaded handle they decorate.
  bool is_marked_non_uniform(const Instruction& access, Id index) const {
    std::vector<Id> handles = {index, access.id(0)};
    for (size_t next = 2; access.result() != Id::none && next < 16; ++next) {
      if (next == 2) {
        handles.push_back(access.result());
      } else if (next == handles.size()) {
        break;
      }
      for (const Instruction* user : module_.users(handles[next])) {
        if (user->is(Op::OpSampledImage, Op::OpImage, Op::OpCopyObject)) {
          handles.push_back(user->result());
        }
      }
    }
    return std::ranges::any_of(handles, [&](Id id) { return is_marked(id); });
  }

  void check_descriptor(Instruction& access) {
    const AccessPath path = access_path(module_, access.id(0));
    const Type root(module_, path.root->type);
    if (path.indices.empty() || !path.root->is(Op::OpVariable) ||
        !is_resource(root.storage_class()) ||
        !root.pointee().is(Op::OpTypeArray, Op::OpTypeRuntimeArray) ||
        root.pointee().element().is(Op::OpTypeAccelerationStructureKHR)) {
      return;
    }
    const Id index = path.indices.front();
    if (shader_.is_uniform(index, access) || is_marked_non_uniform(access, index) ||
        !can_compare_lanes()) {
      return;
    }
    Builder b = Builder::before(access);
    const Value mine = to_index(b.value(index));
    const Value first = subgroup::broadcast_first(mine);
    shader_.recorder.record(
        mine != first, site_at(access, varying_descriptor, shader_.provenance(access).variable),
        {mine, first});
  }

  void check_lane_operand(Instruction& instruction, size_t operand) {
    if (shader_.is_uniform(instruction.id(operand), instruction) || !can_compare_lanes()) {
      return;
    }
    Builder b = Builder::before(instruction);
    const Value mine = to_index(b.value(instruction.id(operand)));
    const bool is_in_quad = instruction.is(Op::OpGroupNonUniformQuadBroadcast);
    const Value first = is_in_quad ? subgroup::emit_in_subgroup(b, instruction.opcode, mine.type(),
                                                                {mine, b.u32(0)})
                                   : subgroup::broadcast_first(mine);
    Value differs = any(mine != first);
    differs = is_in_quad ? differs && (active_in_quad(b) & 1) != 0 : differs;
    shader_.recorder.record(
        differs, site_at(instruction, varying_lane_operand, spv::OpToString(instruction.opcode)),
        {mine[0], first[0]});
  }

  void check_derivative(Instruction& derivative) {
    if (shader_.is_reached_together(derivative, spv::Scope::Subgroup) || !can_compare_lanes()) {
      return;
    }
    Builder b = Builder::before(derivative);
    whole_quad_ =
        whole_quad_ == Id::none ? add_private_variable(b.uint(), "whole_quad") : whole_quad_;
    const Value missing = ~active_in_quad(b);
    shader_.recorder.record((missing & load(b.global_variable(whole_quad_))) != 0,
                            site_at(derivative, divergent_derivative));
  }

  // A driver may leave helper lanes out of a ballot, so a quad is whole if it has all that it had
  // at the start. Demoting makes more helpers, so then it is taken anew wherever flow is uniform.
  void remember_whole_quads() const {
    const auto remember = [variable = whole_quad_](Builder& b) {
      store(b.global_variable(variable), active_in_quad(b));
    };
    shader_.at_start.emplace_back(remember);
    if (!module_.header.declares(Capability::DemoteToHelperInvocation)) {
      return;
    }
    for (const Block* block : shader_.cfg.order()) {
      if (block->merge() && shader_.is_reached_together(*block->merge(), spv::Scope::Subgroup)) {
        Builder b = Builder::before(*block->merge());
        remember(b);
      }
    }
  }

  // The first write to memory that a branch on `condition`, or on something made of it, guards.
  const Instruction* guarded_write(Id condition) const {
    std::vector<Id> conditions = {condition};
    std::vector<const Block*> guarded;
    std::unordered_set<Id> seen;
    for (size_t next = 0; next < conditions.size(); ++next) {
      for (const Instruction* user : module_.users(conditions[next])) {
        if (user->is(Op::OpBranchConditional) && shader_.cfg.is_reachable(*user->block())) {
          guarded.push_back(&module_.block(user->id(1)));
        } else if (user->is(Op::OpCopyObject, Op::OpLogicalAnd, Op::OpPhi) &&
                   seen.insert(user->result()).second) {
          conditions.push_back(user->result());
        }
      }
    }
    const auto found = std::ranges::find_if(shader_.code, [&](const Instruction* one) {
      return writes_memory(*one) && std::ranges::any_of(guarded, [&](const Block* start) {
               return shader_.cfg.predecessors(*start).size() == 1 &&
                      shader_.cfg.dominates(*start, *one->block());
             });
    });
    return found == shader_.code.end() ? nullptr : *found;
  }

  void check_election(Instruction& elect) {
    const bool is_fragment = shader_.entry_point.model == spv::ExecutionModel::Fragment;
    const Instruction* write = is_fragment ? guarded_write(elect.result()) : nullptr;
    if (!write || !can_compare_lanes()) {
      return;
    }
    Builder b = Builder::after(elect);
    const Value is_helper = module_.header.declares(Capability::DemoteToHelperInvocation)
                                ? b.emit(Op::OpIsHelperInvocationEXT, b.boolean(), {})
                                : load_built_in(b, spv::BuiltIn::HelperInvocation, b.boolean());
    Value starts_with_helper = select(is_helper, 1, 0);
    // Some drivers keep helpers out of elections. In uniform flow they are the lanes passed over.
    if (shader_.is_reached_together(elect, spv::Scope::Subgroup)) {
      starts_with_helper = starts_with_helper | (subgroup::lane_id(b) & 3);
    }
    shader_.recorder.record(subgroup::broadcast_first(starts_with_helper) != 0,
                            site_at(elect, elected_helper));
  }

  CheckedShader& shader_;
  Module& module_;
  Id whole_quad_ = Id::none;
};

}  // namespace

void check_uniformity(CheckedShader& shader) {
  UniformityCheck(shader).run();
}

}  // namespace downshift::passes::checks
