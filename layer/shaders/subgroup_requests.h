#pragma once

#include "layer/core/scratch.h"
#include "layer/core/state.h"
#include "passes/needs.h"

// The subgroup size and flags of a stage. `Info` is a VkPipelineShaderStageCreateInfo or a
// VkShaderCreateInfoEXT.
namespace downshift::layer {

template <typename Info>
passes::SubgroupRequest subgroup_request_in(const Info& info);

// Returns whether that changed anything.
template <typename Info>
bool set_subgroup_request(Info& info, const passes::SubgroupRequest& request, Scratch& scratch);

// The application's request is about the presented device. This is what the real one must get.
template <typename Info>
passes::SubgroupRequest real_subgroup_request(const Device& device, const Info& info,
                                              const passes::LayerNeeds& needs);

}  // namespace downshift::layer
