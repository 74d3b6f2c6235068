#pragma once

#include <vulkan/vk_layer.h>

#include <utility>

#include "layer/core/hook.h"
#include "plan/device/vulkan_structs.h"

namespace downshift::layer {

// The head of the list of layers that the loader chains on a create-info.
template <typename LoaderInfo>
auto*& links_in(const void* chain, VkStructureType type) {
  for (const VkBaseInStructure* node : plan::chain_from(chain)) {
    auto* info = const_cast<LoaderInfo*>(reinterpret_cast<const LoaderInfo*>(node));
    if (node->sType == type && info->function == VK_LAYER_LINK_INFO) {
      return info->u.pLayerInfo;
    }
  }
  throw Refusal(VK_ERROR_INITIALIZATION_FAILED,
                "the loader gave no link to the next layer. Enable the layer through the Vulkan "
                "loader, as `downshift run` does");
}

// Takes this layer's link off that list, which leaves the list ready for the next layer.
template <typename LoaderInfo>
auto take_link(const void* chain, VkStructureType type) {
  auto*& links = links_in<LoaderInfo>(chain, type);
  return *std::exchange(links, links->pNext);
}

}  // namespace downshift::layer
