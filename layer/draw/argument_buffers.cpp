#include "layer/draw/argument_buffers.h"

namespace downshift::layer::draw {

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

}  // namespace downshift::layer::draw
