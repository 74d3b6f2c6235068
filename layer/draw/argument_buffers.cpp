// Lets every buffer that can hold indirect draws also be bound as a vertex buffer.

#include "layer/draw/hook.h"
#include "layer/scratch.h"

namespace downshift::layer::draw {
namespace {

VkBufferCreateInfo with_vertex_usage(const Device& device, VkBufferCreateInfo info,
                                     Scratch& scratch) {
  if (!device.draws) {
    return info;
  }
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

VkResult create_buffer(VkDevice handle, const VkBufferCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkBuffer* buffer) {
  const Device& device = device_of(handle);
  Scratch scratch;
  const VkBufferCreateInfo edited = with_vertex_usage(device, *info, scratch);
  return device.next.vkCreateBuffer(handle, &edited, allocator, buffer);
}

// The answer must hold for the buffer that will really be made.
template <auto next_query>
void get_requirements(VkDevice handle, const VkDeviceBufferMemoryRequirements* info,
                      VkMemoryRequirements2* requirements) {
  const Device& device = device_of(handle);
  Scratch scratch;
  const VkBufferCreateInfo buffer = with_vertex_usage(device, *info->pCreateInfo, scratch);
  const VkDeviceBufferMemoryRequirements edited = {info->sType, info->pNext, &buffer};
  (device.next.*next_query)(handle, &edited, requirements);
}

}  // namespace

std::span<const Hook> argument_buffer_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkCreateBuffer, create_buffer, is_emulating),
      DOWNSHIFT_HOOK(vkGetDeviceBufferMemoryRequirements,
                     get_requirements<&DeviceDispatch::vkGetDeviceBufferMemoryRequirements>,
                     is_emulating),
      DOWNSHIFT_HOOK(vkGetDeviceBufferMemoryRequirementsKHR,
                     get_requirements<&DeviceDispatch::vkGetDeviceBufferMemoryRequirementsKHR>,
                     is_emulating),
  };
  return hooks;
}

}  // namespace downshift::layer::draw
