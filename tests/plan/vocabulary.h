#pragma once

#include "plan/plan.h"

// Short names that the tests of plans and profiles share.
namespace downshift::plan {

constexpr VkShaderStageFlags compute = VK_SHADER_STAGE_COMPUTE_BIT;
constexpr VkShaderStageFlags fragment = VK_SHADER_STAGE_FRAGMENT_BIT;
constexpr VkShaderStageFlags vertex = VK_SHADER_STAGE_VERTEX_BIT;

inline const FeatureStatus& status_of(const Plan& plan, Feature feature) {
  return plan.features.at(static_cast<size_t>(feature));
}

}  // namespace downshift::plan
