#pragma once

#include <span>

#include "plan/device/vulkan_structs.h"

// What a pipeline's create-info says, where Vulkan has more than one way to say it.
namespace downshift::layer {

template <typename Info>
using CreatePipelines = VkResult(VKAPI_PTR*)(VkDevice, VkPipelineCache, uint32_t, const Info*,
                                             const VkAllocationCallbacks*, VkPipeline*);

template <typename Info>
bool has_flag(const Info& info, VkPipelineCreateFlags2 flag) {
  const auto* chained = plan::find_in_chain<VkPipelineCreateFlags2CreateInfo>(info.pNext);
  return ((chained ? chained->flags : info.flags) & flag) != 0;
}

inline bool is_library(const VkGraphicsPipelineCreateInfo& info) {
  return has_flag(info, VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR);
}

inline std::span<const VkPipeline> libraries_of(const VkGraphicsPipelineCreateInfo& info) {
  const auto* linked = plan::find_in_chain<VkPipelineLibraryCreateInfoKHR>(info.pNext);
  return linked ? std::span(linked->pLibraries, linked->libraryCount) : std::span<VkPipeline>();
}

// Whether the create-info itself defines any of these parts. Its members for the parts that it does
// not define are ignored, and may point anywhere.
inline bool defines(const VkGraphicsPipelineCreateInfo& info,
                    VkGraphicsPipelineLibraryFlagsEXT parts) {
  if (const auto* own = plan::find_in_chain<VkGraphicsPipelineLibraryCreateInfoEXT>(info.pNext)) {
    return (own->flags & parts) != 0;
  }
  return !is_library(info) && libraries_of(info).empty();
}

inline bool has_stages(const VkGraphicsPipelineCreateInfo& info) {
  return defines(info, VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                           VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT);
}

}  // namespace downshift::layer
