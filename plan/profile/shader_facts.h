#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/features/feature_table.h"

// The part of a device that a profile decides. The rest is for the Khronos Profiles layer.
namespace downshift::plan {

struct ShaderFact {
  enum class Kind { boolean, stages, operations, limit, lanes };

  Fact fact;
  Kind kind;

  bool is_number() const { return kind == Kind::limit || kind == Kind::lanes; }
};

std::vector<ShaderFact> shader_facts();
std::vector<std::string> shader_extensions();

// The feature whose row has this among its flags.
std::optional<Feature> feature_reported_by(const Flag& flag);

// Those that no row of the feature table reports.
namespace facts {

inline constexpr Fact dynamic_broadcast = {
    DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan12Features, subgroupBroadcastDynamicId)};
inline constexpr Fact compute_full_subgroups = {
    DOWNSHIFT_MEMBER(VkPhysicalDeviceSubgroupSizeControlFeatures, computeFullSubgroups),
    DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan13Features, computeFullSubgroups)};
inline constexpr std::array<Fact, 3> max_workgroup_count = {
    Fact{DOWNSHIFT_MEMBER(VkPhysicalDeviceProperties2,
                          properties.limits.maxComputeWorkGroupCount[0])},
    Fact{DOWNSHIFT_MEMBER(VkPhysicalDeviceProperties2,
                          properties.limits.maxComputeWorkGroupCount[1])},
    Fact{DOWNSHIFT_MEMBER(VkPhysicalDeviceProperties2,
                          properties.limits.maxComputeWorkGroupCount[2])}};

}  // namespace facts
}  // namespace downshift::plan
