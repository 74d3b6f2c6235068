#include "plan/features/subgroup_size.h"

#include <algorithm>

#include "plan/features/dependents.h"

namespace downshift::plan {
namespace {

constexpr uint32_t quad = 4;

std::vector<Dependent> tied_to_hardware_lanes() {
  return {
      cooperative_matrices("the driver spreads them over its own lanes"),
      {.name = "partitioned subgroup operations",
       .flags = {subgroup_operations(VK_SUBGROUP_FEATURE_PARTITIONED_BIT_NV)},
       .extensions = {VK_NV_SHADER_SUBGROUP_PARTITIONED_EXTENSION_NAME,
                      "VK_EXT_shader_subgroup_partitioned"},
       .reason = "they work on the driver's own lanes"},
      {.name = "AMD's ballot instructions",
       .extensions = {VK_AMD_SHADER_BALLOT_EXTENSION_NAME},
       .reason = "they work on the driver's own lanes"},
      {.name = "the built-ins and properties of shader cores",
       .flags = {DOWNSHIFT_FLAG(ShaderSMBuiltinsFeaturesNV, shaderSMBuiltins),
                 DOWNSHIFT_FLAG(ShaderCoreBuiltinsFeaturesARM, shaderCoreBuiltins)},
       .extensions = {VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME,
                      VK_ARM_SHADER_CORE_BUILTINS_EXTENSION_NAME,
                      VK_AMD_SHADER_CORE_PROPERTIES_EXTENSION_NAME,
                      VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME},
       .reason = "they count the driver's own subgroups"},
  };
}

std::vector<Dependent> tied_to_hardware_quads() {
  return {
      {.name = "derivatives in compute shaders",
       .flags = {{facts::quad_derivatives}, {facts::linear_derivatives}},
       .extensions = {VK_KHR_COMPUTE_SHADER_DERIVATIVES_EXTENSION_NAME,
                      VK_NV_COMPUTE_SHADER_DERIVATIVES_EXTENSION_NAME},
       .reason = "they need each quad in four of the driver's lanes"},
      quad_control("it needs each quad in four of the driver's lanes"),
  };
}

std::vector<Dependent> tied_to_four_lanes() {
  return {
      {.name = "subgroup uniform control flow",
       .flags = {DOWNSHIFT_FLAG(ShaderSubgroupUniformControlFlowFeaturesKHR,
                                shaderSubgroupUniformControlFlow)},
       .extensions = {VK_KHR_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_EXTENSION_NAME},
       .reason = "Vulkan offers it from 4 lanes up"},
  };
}

void append(std::vector<Dependent>& to, const std::vector<Dependent>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

// The widest subgroups that a stage is sure to get.
uint32_t sure_size(spv::ExecutionModel model, const passes::Target& target) {
  const bool can_ask = std::ranges::count(target.sizable_stages, model) != 0;
  return can_ask ? target.subgroup_sizes.max : target.subgroup_sizes.min;
}

}  // namespace

std::optional<std::string> ruled_out_by_size(Feature feature, const Settings& settings) {
  if (feature == Feature::subgroup_quad && settings.subgroup_size.value_or(quad) < quad) {
    return "quads need subgroups of at least 4 lanes";
  }
  return std::nullopt;
}

Emulation emulate_subgroup_size(uint32_t size, const Situation& situation) {
  const passes::Target& target = situation.target;
  if (size == 1 || (target.subgroup_sizes.is_fixed() && target.subgroup_size == size)) {
    return Possible{};
  }
  // Resizing comes down to these, whatever the application may use.
  Emulation emulation = emulate_subgroup_classes(
      {Feature::subgroup_vote, Feature::subgroup_ballot, Feature::subgroup_shuffle}, situation);
  if (auto* possible = std::get_if<Possible>(&emulation)) {
    // These two promise full subgroups, and only compute shaders are coarsened.
    if (size > sure_size(spv::ExecutionModel::TaskEXT, target)) {
      possible->cleared.push_back(subgroup_stages(VK_SHADER_STAGE_TASK_BIT_EXT));
    }
    if (size > sure_size(spv::ExecutionModel::MeshEXT, target)) {
      possible->cleared.push_back(subgroup_stages(VK_SHADER_STAGE_MESH_BIT_EXT));
    }
  }
  return emulation;
}

std::vector<Dependent> size_dependents(uint32_t size, const passes::Target& target) {
  if (target.subgroup_sizes.is_fixed() && target.subgroup_size == size) {
    return {};
  }
  std::vector<Dependent> dependents = tied_to_hardware_lanes();
  if (size < quad || size > sure_size(spv::ExecutionModel::GLCompute, target)) {
    append(dependents, tied_to_hardware_quads());
  }
  if (size > sure_size(spv::ExecutionModel::GLCompute, target)) {
    dependents.push_back(tile_shading());
  }
  if (size < quad) {
    append(dependents, tied_to_four_lanes());
  }
  return dependents;
}

std::vector<Dependent> all_size_dependents() {
  std::vector<Dependent> dependents = size_dependents(1, {});
  dependents.push_back(tile_shading());
  return dependents;
}

void present_subgroup_size(uint32_t size, DeviceDescription& presented) {
  presented.set(facts::subgroup_size, size);
  // Programs lay a whole subgroup along any one axis, and coarsening can give any shape.
  if (presented.get(facts::max_workgroup_invocations) >=
      passes::Target().max_workgroup_invocations) {
    for (const Fact& length : facts::max_workgroup_size) {
      presented.set(length, std::max(presented.get(length), size));
    }
  }
  if (presented.get(facts::min_subgroup_size) == 0) {
    return;
  }
  presented.set(facts::min_subgroup_size, size);
  presented.set(facts::max_subgroup_size, size);
  presented.set(facts::max_workgroup_subgroups,
                (presented.get(facts::max_workgroup_invocations) + size - 1) / size);
  presented.set(facts::sizable_stages,
                presented.get(facts::sizable_stages) & presented.get(facts::subgroup_stages));
}

void allow_largest_workgroup(DeviceDescription& presented, const DeviceDescription& native) {
  const uint32_t invocations = presented.get(facts::max_workgroup_invocations);
  const uint32_t narrowest = presented.get(facts::min_subgroup_size);
  if (narrowest != 0 && invocations > native.get(facts::max_workgroup_invocations)) {
    presented.set(facts::max_workgroup_subgroups,
                  std::max(presented.get(facts::max_workgroup_subgroups), invocations / narrowest));
  }
}

}  // namespace downshift::plan
