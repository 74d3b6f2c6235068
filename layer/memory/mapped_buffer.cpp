#include "layer/memory/mapped_buffer.h"

#include <string>

#include "layer/core/hook.h"

namespace downshift::layer {

// Delegating makes the destructor run if this throws.
MappedBuffer::MappedBuffer(const Device& device, const Request& request)
    : MappedBuffer(device.next) {
  const VkResult result = create(device, request);
  if (result != VK_SUCCESS) {
    throw Refusal(result == VK_ERROR_OUT_OF_HOST_MEMORY ? result : VK_ERROR_OUT_OF_DEVICE_MEMORY,
                  "the driver has no memory for " + std::string(request.purpose) + " (" +
                      std::to_string(request.size) + " host-visible bytes, VkResult " +
                      std::to_string(result) + ")");
  }
}

MappedBuffer::~MappedBuffer() {
  next_.vkDestroyBuffer(next_.handle, buffer_, nullptr);
  next_.vkFreeMemory(next_.handle, memory_, nullptr);
}

VkDeviceAddress MappedBuffer::address() const {
  const VkBufferDeviceAddressInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                       .buffer = buffer_};
  return either(next_.vkGetBufferDeviceAddressKHR, next_.vkGetBufferDeviceAddress)(next_.handle,
                                                                                   &info);
}

VkResult MappedBuffer::create(const Device& device, const Request& request) {
  const std::vector<uint32_t>& families = device.queue_families;
  const VkBufferCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
      .size = request.size,
      .usage = request.usage,
      .sharingMode = families.size() > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
      .queueFamilyIndexCount = static_cast<uint32_t>(families.size()),
      .pQueueFamilyIndices = families.data()};
  VkBuffer buffer = VK_NULL_HANDLE;
  VkResult result = next_.vkCreateBuffer(next_.handle, &info, nullptr, &buffer);
  if (result == VK_SUCCESS) {
    buffer_ = buffer;
    result = allocate(device, request);
  }
  if (result == VK_SUCCESS) {
    result = next_.vkBindBufferMemory(next_.handle, buffer_, memory_, 0);
  }
  void* mapped = nullptr;
  if (result == VK_SUCCESS) {
    result = next_.vkMapMemory(next_.handle, memory_, 0, VK_WHOLE_SIZE, 0, &mapped);
  }
  if (result == VK_SUCCESS) {
    bytes_ = {static_cast<std::byte*>(mapped), static_cast<size_t>(request.size)};
  }
  return result;
}

// Vulkan promises a host-coherent type for every buffer that is not sparse. The preferred one may
// be a small window into the device's memory, and full.
VkResult MappedBuffer::allocate(const Device& device, const Request& request) {
  constexpr VkMemoryPropertyFlags coherent =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  constexpr VkMemoryPropertyFlags needs_feature = VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD;
  VkPhysicalDeviceMemoryProperties properties{};
  device.instance.next.vkGetPhysicalDeviceMemoryProperties(device.physical_device, &properties);
  VkMemoryRequirements requirements{};
  next_.vkGetBufferMemoryRequirements(next_.handle, buffer_, &requirements);

  const VkMemoryAllocateFlagsInfo with_address{
      .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
      .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const bool has_address = (request.usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) != 0;
  VkResult result = VK_ERROR_OUT_OF_DEVICE_MEMORY;
  for (const bool takes_preferred : {true, false}) {
    for (uint32_t type = 0; type < properties.memoryTypeCount; ++type) {
      const VkMemoryPropertyFlags flags = properties.memoryTypes[type].propertyFlags;
      if ((requirements.memoryTypeBits >> type & 1) == 0 ||
          (flags & (coherent | needs_feature)) != coherent ||
          ((flags & request.preferred) == request.preferred) != takes_preferred) {
        continue;
      }
      const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                      has_address ? &with_address : nullptr, requirements.size,
                                      type};
      VkDeviceMemory memory = VK_NULL_HANDLE;
      result = next_.vkAllocateMemory(next_.handle, &info, nullptr, &memory);
      if (result == VK_SUCCESS) {
        memory_ = memory;
        return result;
      }
    }
  }
  return result;
}

}  // namespace downshift::layer
