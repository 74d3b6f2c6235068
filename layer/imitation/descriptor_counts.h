#pragma once

#include <vulkan/vulkan.h>

#include <vector>

namespace downshift::layer::imitation {

// What a descriptor set layout adds to the totals of a pipeline layout.
struct DescriptorCounts {
  struct Binding {
    VkDescriptorType type;
    VkShaderStageFlags stages;
    uint32_t count;
  };

  std::vector<Binding> bindings;
  bool is_update_after_bind = false;
};

}  // namespace downshift::layer::imitation
