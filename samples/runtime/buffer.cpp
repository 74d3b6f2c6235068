#include "samples/runtime/buffer.h"

namespace downshift::runtime {

Buffer::Buffer(const Device& device, size_t size_in_bytes,
               std::optional<VkBufferUsageFlags> only_usage) {
  VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = size_in_bytes,
      .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
               VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
               VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
               VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT};
  if (device.abilities().features12.bufferDeviceAddress == VK_TRUE) {
    info.usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  }
  info.usage = only_usage.value_or(info.usage);
  buffer_ = create(device.handle(), info, vkCreateBuffer, vkDestroyBuffer, "create a buffer");

  VkMemoryRequirements requirements{};
  vkGetBufferMemoryRequirements(device.handle(), handle(), &requirements);
  memory_ = device.allocate(
      requirements, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  check(vkBindBufferMemory(device.handle(), handle(), memory_.get(), 0), "bind buffer memory");

  void* mapped = nullptr;
  check(vkMapMemory(device.handle(), memory_.get(), 0, VK_WHOLE_SIZE, 0, &mapped), "map memory");
  std::memset(mapped, 0, size_in_bytes);
  bytes_ = {static_cast<std::byte*>(mapped), size_in_bytes};
}

}  // namespace downshift::runtime
