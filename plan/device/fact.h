#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "plan/device/vulkan_structs.h"

namespace downshift::plan {

// NOLINTBEGIN(bugprone-macro-parentheses): `Struct` is a type.
#define DOWNSHIFT_MEMBER(Struct, member)                                                          \
  ::downshift::plan::Member {                                                                     \
    ::downshift::plan::structure_type<Struct>, offsetof(Struct, member), sizeof(Struct{}.member), \
        #member                                                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

// One feature or property of a device. A promoted one is the same fact in each of its structs.
class Fact {
 public:
  constexpr Fact(FactId id) : id_(id) {}
  constexpr Fact(const Member& member)
      : structure_(member.structure), offset_(member.offset), id_(member.fact) {}

  FactId id() const { return id_ == FactId::none ? fact_at(structure_, offset_) : id_; }
  const FactInfo& info() const { return info_of(id()); }
  std::span<const Member> aliases() const { return info().aliases(); }
  bool is_feature() const { return info().role == StructRole::features; }

  friend bool operator==(const Fact& a, const Fact& b) { return a.id() == b.id(); }

 private:
  VkStructureType structure_{};
  uint32_t offset_ = 0;
  FactId id_;
};

// As "shaderInt64".
inline std::string_view name_of(const Fact& fact) {
  return fact.info().name;
}

// For a name that comes from outside, or that the oldest supported headers lack. A fact that the
// registry does not have reads as zero, and ignores writes.
Fact fact_named(std::string_view name);

std::vector<Fact> all_facts();

// Some bits of a fact. A VkBool32 is a mask of one bit.
struct Flag {
  Fact fact;
  uint32_t mask = VK_TRUE;

  friend bool operator==(const Flag&, const Flag&) = default;
};

// The structs are named without their "VkPhysicalDevice".
#define DOWNSHIFT_FACT(Struct, member) \
  (::downshift::plan::Fact(DOWNSHIFT_MEMBER(VkPhysicalDevice##Struct, member)))
#define DOWNSHIFT_LIMIT(member) DOWNSHIFT_FACT(Properties2, properties.limits.member)
#define DOWNSHIFT_FLAG(Struct, member) (::downshift::plan::Flag{DOWNSHIFT_FACT(Struct, member)})

// Short names for the facts that several files read.
namespace facts {

inline constexpr Fact api_version = DOWNSHIFT_FACT(Properties2, properties.apiVersion);
inline constexpr Fact vendor_id = DOWNSHIFT_FACT(Properties2, properties.vendorID);
inline constexpr Fact device_type = DOWNSHIFT_FACT(Properties2, properties.deviceType);
inline constexpr Fact driver_id = DOWNSHIFT_FACT(Vulkan12Properties, driverID);

inline constexpr Fact subgroup_size = DOWNSHIFT_FACT(SubgroupProperties, subgroupSize);
inline constexpr Fact subgroup_stages = DOWNSHIFT_FACT(SubgroupProperties, supportedStages);
inline constexpr Fact subgroup_operations = DOWNSHIFT_FACT(SubgroupProperties, supportedOperations);
inline constexpr Fact subgroup_extended_types =
    DOWNSHIFT_FACT(Vulkan12Features, shaderSubgroupExtendedTypes);
inline constexpr Fact subgroup_size_control = DOWNSHIFT_FACT(Vulkan13Features, subgroupSizeControl);
inline constexpr Fact compute_full_subgroups =
    DOWNSHIFT_FACT(Vulkan13Features, computeFullSubgroups);
inline constexpr Fact min_subgroup_size = DOWNSHIFT_FACT(Vulkan13Properties, minSubgroupSize);
inline constexpr Fact max_subgroup_size = DOWNSHIFT_FACT(Vulkan13Properties, maxSubgroupSize);
inline constexpr Fact sizable_stages =
    DOWNSHIFT_FACT(Vulkan13Properties, requiredSubgroupSizeStages);
inline constexpr Fact max_workgroup_subgroups =
    DOWNSHIFT_FACT(Vulkan13Properties, maxComputeWorkgroupSubgroups);

inline constexpr Fact max_workgroup_invocations = DOWNSHIFT_LIMIT(maxComputeWorkGroupInvocations);
inline constexpr Fact max_workgroup_memory = DOWNSHIFT_LIMIT(maxComputeSharedMemorySize);
inline constexpr std::array max_workgroup_size = {DOWNSHIFT_LIMIT(maxComputeWorkGroupSize[0]),
                                                  DOWNSHIFT_LIMIT(maxComputeWorkGroupSize[1]),
                                                  DOWNSHIFT_LIMIT(maxComputeWorkGroupSize[2])};
inline constexpr Fact quad_derivatives =
    DOWNSHIFT_FACT(ComputeShaderDerivativesFeaturesKHR, computeDerivativeGroupQuads);
inline constexpr Fact linear_derivatives =
    DOWNSHIFT_FACT(ComputeShaderDerivativesFeaturesKHR, computeDerivativeGroupLinear);

inline constexpr Fact storage_buffer_8bit =
    DOWNSHIFT_FACT(Vulkan12Features, storageBuffer8BitAccess);
inline constexpr Fact storage_buffer_16bit =
    DOWNSHIFT_FACT(Vulkan11Features, storageBuffer16BitAccess);

inline constexpr Fact draw_parameters = DOWNSHIFT_FACT(Vulkan11Features, shaderDrawParameters);
inline constexpr Fact max_vertex_attributes = DOWNSHIFT_LIMIT(maxVertexInputAttributes);
inline constexpr Fact max_vertex_bindings = DOWNSHIFT_LIMIT(maxVertexInputBindings);

}  // namespace facts

constexpr Flag subgroup_operations(VkSubgroupFeatureFlags bits) {
  return {facts::subgroup_operations, bits};
}

constexpr Flag subgroup_stages(VkShaderStageFlags bits) {
  return {facts::subgroup_stages, bits};
}

}  // namespace downshift::plan
