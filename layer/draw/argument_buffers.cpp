// Lets every buffer that can hold indirect draws also be bound as a vertex buffer.

#include "layer/core/scratch.h"
#include "layer/draw/hook.h"

namespace downshift::layer::draw {
namespace {

VkBufferCreateInfo with_vertex_usage(VkBufferCreateInfo info, Scratch& scratch) {
  using Usage2 = VkBufferUsageFlags2CreateInfo;
  if (const auto* chained = plan::find_in_chain<Usage2>(info.pNext)) {
    if ((chained->usage & VK_BUFFER_USAGE_2_INDIRECT_BUFFER_BIT) != 0) {
      scratch.edit<Usage2>(info.pNext).usage |= VK_BUFFER_USAGE_2_VERTEX_BUFFER_BIT;
    }
  } else if ((info.usage & VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT) != 0) {
    info.usage |= VK_BUFFER_USAGE_VERTEX_BUFFER_BIT;
  }
  return info;
}

VkResult create_argument_buffer(Device& /*device*/, PFN_vkCreateBuffer next, VkDevice handle,
                                const VkBufferCreateInfo* info,
                                const VkAllocationCallbacks* allocator, VkBuffer* buffer) {
  Scratch scratch;
  const VkBufferCreateInfo real = with_vertex_usage(*info, scratch);
  return next(handle, &real, allocator, buffer);
}

// The answer must hold for the buffer that will really be made.
void get_argument_requirements(Device& /*device*/, PFN_vkGetDeviceBufferMemoryRequirements next,
                               VkDevice handle, const VkDeviceBufferMemoryRequirements* info,
                               VkMemoryRequirements2* requirements) {
  Scratch scratch;
  const VkBufferCreateInfo buffer = with_vertex_usage(*info->pCreateInfo, scratch);
  const VkDeviceBufferMemoryRequirements real = {info->sType, info->pNext, &buffer};
  next(handle, &real, requirements);
}

}  // namespace

std::span<const Hook> argument_buffer_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkCreateBuffer, create_argument_buffer, is_emulating),
      DOWNSHIFT_HOOK(vkGetDeviceBufferMemoryRequirements, get_argument_requirements, is_emulating),
      DOWNSHIFT_HOOK(vkGetDeviceBufferMemoryRequirementsKHR, get_argument_requirements,
                     is_emulating),
  };
  return hooks;
}

}  // namespace downshift::layer::draw
