#include "plan/profile/weakest_device.h"

#include <algorithm>

namespace downshift::plan {
namespace {

using Features12 = VkPhysicalDeviceVulkan12Features;

constexpr Member rotate = DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan14Features, shaderSubgroupRotate);
constexpr Member rotate_clustered =
    DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan14Features, shaderSubgroupRotateClustered);

constexpr uint32_t no_version = ~uint32_t{0};

// A feature that comes with a version of Vulkan, or with an extension.
struct Obligation {
  Member feature;
  uint32_t version;
  std::string_view extension;
};

// From "Feature Requirements" in the specification.
constexpr auto obligations = std::to_array<Obligation>({
    {DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan11Features, shaderDrawParameters), no_version,
     VK_KHR_SHADER_DRAW_PARAMETERS_EXTENSION_NAME},
    {DOWNSHIFT_MEMBER(VkPhysicalDeviceShaderQuadControlFeaturesKHR, shaderQuadControl), no_version,
     VK_KHR_SHADER_QUAD_CONTROL_EXTENSION_NAME},
    {DOWNSHIFT_MEMBER(Features12, subgroupBroadcastDynamicId), VK_API_VERSION_1_2},
    {DOWNSHIFT_MEMBER(Features12, shaderSubgroupExtendedTypes), VK_API_VERSION_1_2,
     VK_KHR_SHADER_SUBGROUP_EXTENDED_TYPES_EXTENSION_NAME},
    {DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan13Features, subgroupSizeControl), VK_API_VERSION_1_3,
     VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME},
    {DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan13Features, computeFullSubgroups), VK_API_VERSION_1_3,
     VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME},
    {DOWNSHIFT_MEMBER(VkPhysicalDeviceFeatures2, features.shaderInt16), VK_API_VERSION_1_4},
    {DOWNSHIFT_MEMBER(Features12, shaderInt8), VK_API_VERSION_1_4},
    {DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan11Features, storageBuffer16BitAccess),
     VK_API_VERSION_1_4, VK_KHR_16BIT_STORAGE_EXTENSION_NAME},
    {DOWNSHIFT_MEMBER(Features12, storageBuffer8BitAccess), VK_API_VERSION_1_4,
     VK_KHR_8BIT_STORAGE_EXTENSION_NAME},
    {rotate, VK_API_VERSION_1_4, VK_KHR_SHADER_SUBGROUP_ROTATE_EXTENSION_NAME},
    {rotate_clustered, VK_API_VERSION_1_4},
});

bool is_obliged(const Fact& fact, const DeviceDescription& device) {
  return std::ranges::any_of(obligations, [&](const Obligation& obligation) {
    return are_same({obligation.feature}, fact) && (device.api_version() >= obligation.version ||
                                                    device.has_extension(obligation.extension));
  });
}

// From "Required Limits".
void set_minimum_limits(DeviceDescription& device) {
  const uint32_t invocations = device.api_version() >= VK_API_VERSION_1_4 ? 256 : 128;
  device.set(facts::max_workgroup_memory, 16384);
  device.set(facts::max_workgroup_invocations, invocations);
  for (size_t axis = 0; axis < 3; ++axis) {
    device.set(facts::max_workgroup_size.at(axis), axis == 2 ? 64 : invocations);
    device.set(facts::max_workgroup_count.at(axis), 65535);
  }
}

// Requirement profiles list only the bits that they add, and a dump only those that its tool knew.
void add_implied_bits(DeviceDescription& device) {
  const auto add_if = [&](bool condition, const Flag& flag) {
    if (condition) {
      device.raise(flag);
    }
  };
  const Fact& operations = facts::subgroup_operations;
  const bool has_subgroups = device.api_version() >= VK_API_VERSION_1_1;
  add_if(has_subgroups, {facts::subgroup_stages, VK_SHADER_STAGE_COMPUTE_BIT});
  add_if(has_subgroups, {operations, VK_SUBGROUP_FEATURE_BASIC_BIT});
  add_if(device.api_version() >= VK_API_VERSION_1_4,
         {operations, VK_SUBGROUP_FEATURE_CLUSTERED_BIT});
  add_if(device.get(rotate) != 0, {operations, VK_SUBGROUP_FEATURE_ROTATE_BIT});
  add_if(device.get(rotate_clustered) != 0, {operations, VK_SUBGROUP_FEATURE_ROTATE_CLUSTERED_BIT});
  add_if(device.has_extension(VK_KHR_SHADER_QUAD_CONTROL_EXTENSION_NAME),
         {operations, VK_SUBGROUP_FEATURE_QUAD_BIT});
}

}  // namespace

DeviceDescription weakest_device(const Claims& claims, std::string name, uint32_t api_version) {
  DeviceDescription device(std::move(name), api_version);
  for (const std::string& extension : claims.extensions) {
    device.add_extension({extension});
  }
  for (const ShaderFact& shader_fact : shader_facts()) {
    device.set(shader_fact.fact, is_obliged(shader_fact.fact, device) ? VK_TRUE : VK_FALSE);
  }
  set_minimum_limits(device);
  for (const auto& [member, claim] : claims.facts) {
    device.set(claim.about.fact, claim.value);
  }
  add_implied_bits(device);
  return device;
}

}  // namespace downshift::plan
