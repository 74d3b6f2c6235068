#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <span>
#include <string_view>
#include <tuple>

#include "plan/device/vulkan_structs.h"

namespace downshift::plan {

// A 32-bit member of a feature or property struct. Vulkan 1.0's structs have no sType, so their
// members are named through VkPhysicalDeviceFeatures2 and VkPhysicalDeviceProperties2.
struct Member {
  VkStructureType structure{};
  size_t offset = 0;
  std::string_view name;

  uint32_t read(const void* from) const {
    uint32_t value = 0;
    std::memcpy(&value, static_cast<const std::byte*>(from) + offset, sizeof value);
    return value;
  }
  void write(void* to, uint32_t value) const {
    std::memcpy(static_cast<std::byte*>(to) + offset, &value, sizeof value);
  }

  friend bool operator<(const Member& a, const Member& b) {
    return std::tie(a.structure, a.offset) < std::tie(b.structure, b.offset);
  }
};

#define DOWNSHIFT_MEMBER(Struct, member)                                         \
  ::downshift::plan::Member {                                                    \
    ::downshift::plan::structure_type<Struct>, offsetof(Struct, member), #member \
  }

// One thing that a device reports, and every member that reports it.
class Fact {
 public:
  constexpr Fact(std::initializer_list<Member> aliases) : count_(aliases.size()) {
    std::ranges::copy(aliases, aliases_.begin());
  }

  constexpr std::span<const Member> aliases() const { return {aliases_.data(), count_}; }

 private:
  std::array<Member, 4> aliases_;
  size_t count_;
};

// The name of its member, as "shaderInt64".
inline std::string_view name_of(const Fact& fact) {
  // The last alias is the newest, whose name stands on its own.
  const std::string_view path = fact.aliases().back().name;
  return path.substr(path.rfind('.') + 1);
}

inline bool are_same(const Fact& a, const Fact& b) {
  const Member& one = a.aliases().front();
  return std::ranges::any_of(b.aliases(), [&](const Member& other) {
    return other.structure == one.structure && other.offset == one.offset;
  });
}

// Some bits of a fact. A VkBool32 is a mask of one bit.
struct Flag {
  Fact fact;
  uint32_t mask = VK_TRUE;
};

// A VkBool32 of one struct, or of two. The structs are named without their "VkPhysicalDevice".
#define DOWNSHIFT_FLAG(Struct, member) (Flag{{DOWNSHIFT_MEMBER(VkPhysicalDevice##Struct, member)}})
#define DOWNSHIFT_PROMOTED_FLAG(Struct, Core, member)        \
  (Flag{{DOWNSHIFT_MEMBER(VkPhysicalDevice##Struct, member), \
         DOWNSHIFT_MEMBER(VkPhysicalDevice##Core, member)}})

// The facts that are read outside the feature table.
namespace facts {

inline constexpr Fact subgroup_size = {
    DOWNSHIFT_MEMBER(VkPhysicalDeviceSubgroupProperties, subgroupSize),
    DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan11Properties, subgroupSize)};
inline constexpr Fact subgroup_stages = {
    DOWNSHIFT_MEMBER(VkPhysicalDeviceSubgroupProperties, supportedStages),
    DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan11Properties, subgroupSupportedStages)};
inline constexpr Fact subgroup_operations = {
    DOWNSHIFT_MEMBER(VkPhysicalDeviceSubgroupProperties, supportedOperations),
    DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan11Properties, subgroupSupportedOperations)};
inline constexpr Fact min_subgroup_size = {
    DOWNSHIFT_MEMBER(VkPhysicalDeviceSubgroupSizeControlProperties, minSubgroupSize),
    DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan13Properties, minSubgroupSize)};
inline constexpr Fact max_subgroup_size = {
    DOWNSHIFT_MEMBER(VkPhysicalDeviceSubgroupSizeControlProperties, maxSubgroupSize),
    DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan13Properties, maxSubgroupSize)};
inline constexpr Fact max_workgroup_invocations = {DOWNSHIFT_MEMBER(
    VkPhysicalDeviceProperties2, properties.limits.maxComputeWorkGroupInvocations)};
inline constexpr Fact max_workgroup_memory = {
    DOWNSHIFT_MEMBER(VkPhysicalDeviceProperties2, properties.limits.maxComputeSharedMemorySize)};

inline constexpr std::array<Fact, 3> max_workgroup_size = {
    Fact{DOWNSHIFT_MEMBER(VkPhysicalDeviceProperties2,
                          properties.limits.maxComputeWorkGroupSize[0])},
    Fact{DOWNSHIFT_MEMBER(VkPhysicalDeviceProperties2,
                          properties.limits.maxComputeWorkGroupSize[1])},
    Fact{DOWNSHIFT_MEMBER(VkPhysicalDeviceProperties2,
                          properties.limits.maxComputeWorkGroupSize[2])}};
inline constexpr Fact subgroup_size_control = {
    DOWNSHIFT_MEMBER(VkPhysicalDeviceSubgroupSizeControlFeatures, subgroupSizeControl),
    DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan13Features, subgroupSizeControl)};
inline constexpr Fact sizable_stages = {
    DOWNSHIFT_MEMBER(VkPhysicalDeviceSubgroupSizeControlProperties, requiredSubgroupSizeStages),
    DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan13Properties, requiredSubgroupSizeStages)};
inline constexpr Fact max_workgroup_subgroups = {
    DOWNSHIFT_MEMBER(VkPhysicalDeviceSubgroupSizeControlProperties, maxComputeWorkgroupSubgroups),
    DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan13Properties, maxComputeWorkgroupSubgroups)};
inline constexpr Fact subgroup_extended_types = {
    DOWNSHIFT_MEMBER(VkPhysicalDeviceShaderSubgroupExtendedTypesFeatures,
                     shaderSubgroupExtendedTypes),
    DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan12Features, shaderSubgroupExtendedTypes)};
inline constexpr Fact device_type = {
    DOWNSHIFT_MEMBER(VkPhysicalDeviceProperties2, properties.deviceType)};
inline constexpr Fact quad_derivatives = {DOWNSHIFT_MEMBER(
    VkPhysicalDeviceComputeShaderDerivativesFeaturesKHR, computeDerivativeGroupQuads)};
inline constexpr Fact linear_derivatives = {DOWNSHIFT_MEMBER(
    VkPhysicalDeviceComputeShaderDerivativesFeaturesKHR, computeDerivativeGroupLinear)};
inline constexpr Fact storage_buffer_8bit = {
    DOWNSHIFT_MEMBER(VkPhysicalDevice8BitStorageFeatures, storageBuffer8BitAccess),
    DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan12Features, storageBuffer8BitAccess)};
inline constexpr Fact storage_buffer_16bit = {
    DOWNSHIFT_MEMBER(VkPhysicalDevice16BitStorageFeatures, storageBuffer16BitAccess),
    DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan11Features, storageBuffer16BitAccess)};
inline constexpr Fact draw_parameters = {
    DOWNSHIFT_MEMBER(VkPhysicalDeviceShaderDrawParametersFeatures, shaderDrawParameters),
    DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan11Features, shaderDrawParameters)};
inline constexpr Fact max_vertex_attributes = {
    DOWNSHIFT_MEMBER(VkPhysicalDeviceProperties2, properties.limits.maxVertexInputAttributes)};
inline constexpr Fact max_vertex_bindings = {
    DOWNSHIFT_MEMBER(VkPhysicalDeviceProperties2, properties.limits.maxVertexInputBindings)};

inline constexpr std::array all = {
    subgroup_size,           subgroup_stages,       subgroup_operations,
    min_subgroup_size,       max_subgroup_size,     max_workgroup_invocations,
    max_workgroup_memory,    max_workgroup_size[0], max_workgroup_size[1],
    max_workgroup_size[2],   subgroup_size_control, sizable_stages,
    max_workgroup_subgroups, device_type,           subgroup_extended_types,
    linear_derivatives,      max_vertex_attributes, max_vertex_bindings,
};

}  // namespace facts

constexpr Flag subgroup_operations(VkSubgroupFeatureFlags bits) {
  return {facts::subgroup_operations, bits};
}

constexpr Flag subgroup_stages(VkShaderStageFlags bits) {
  return {facts::subgroup_stages, bits};
}

}  // namespace downshift::plan
