#include "samples/runtime/device.h"

namespace downshift::runtime {
namespace {

uint32_t find_queue_family(VkPhysicalDevice physical_device) {
  uint32_t count = 0;
  vkGetPhysicalDeviceQueueFamilyProperties(physical_device, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  vkGetPhysicalDeviceQueueFamilyProperties(physical_device, &count, families.data());

  constexpr VkQueueFlags wanted = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
  for (uint32_t family = 0; family < count; ++family) {
    if ((families[family].queueFlags & wanted) == wanted) {
      return family;
    }
  }
  throw std::runtime_error("the device has no queue for both graphics and compute");
}

}  // namespace

Device::Device(const Instance& instance, Robustness robustness)
    : abilities_(instance), queue_family_(find_queue_family(abilities_.physical_device)) {
  // Robustness rules out some other features, and would hide accesses that are out of bounds.
  VkPhysicalDeviceFeatures features = abilities_.features.features;
  features.robustBufferAccess = robustness == Robustness::on ? VK_TRUE : VK_FALSE;
  if (robustness == Robustness::on) {
    VkPhysicalDeviceVulkan12Features& others = abilities_.features12;
    others.descriptorBindingUniformBufferUpdateAfterBind = VK_FALSE;
    others.descriptorBindingStorageBufferUpdateAfterBind = VK_FALSE;
    others.descriptorBindingUniformTexelBufferUpdateAfterBind = VK_FALSE;
    others.descriptorBindingStorageTexelBufferUpdateAfterBind = VK_FALSE;
  }

  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = queue_family_,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                .pNext = abilities_.features.pNext,
                                .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue,
                                .enabledExtensionCount = count_of(abilities_.shader_extensions),
                                .ppEnabledExtensionNames = abilities_.shader_extensions.data(),
                                .pEnabledFeatures = &features};
  VkDevice device = VK_NULL_HANDLE;
  check(vkCreateDevice(abilities_.physical_device, &info, nullptr, &device), "create a device");
  device_ = {device, [](VkDevice owned) { vkDestroyDevice(owned, nullptr); }};
  vkGetDeviceQueue(device, queue_family_, 0, &queue_);
}

Owned<VkDeviceMemory> Device::allocate(const VkMemoryRequirements& requirements,
                                       VkMemoryPropertyFlags wanted) const {
  VkPhysicalDeviceMemoryProperties memory{};
  vkGetPhysicalDeviceMemoryProperties(abilities_.physical_device, &memory);
  const VkMemoryAllocateFlagsInfo addressable{.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                              .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  for (uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    if ((requirements.memoryTypeBits >> type & 1) != 0 &&
        (memory.memoryTypes[type].propertyFlags & wanted) == wanted) {
      const VkMemoryAllocateInfo info{
          .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
          .pNext = abilities_.features12.bufferDeviceAddress == VK_TRUE ? &addressable : nullptr,
          .allocationSize = requirements.size,
          .memoryTypeIndex = type};
      return create(handle(), info, vkAllocateMemory, vkFreeMemory, "allocate memory");
    }
  }
  throw std::runtime_error("the device has no suitable memory type");
}

void Device::run(const Commands& commands) const {
  const VkCommandPoolCreateInfo pool_info{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .queueFamilyIndex = queue_family_};
  const auto pool = create(handle(), pool_info, vkCreateCommandPool, vkDestroyCommandPool,
                           "create a command pool");
  const VkCommandBufferAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
      .commandPool = pool.get(),
      .commandBufferCount = 1};
  VkCommandBuffer buffer = VK_NULL_HANDLE;
  check(vkAllocateCommandBuffers(handle(), &allocation, &buffer), "allocate a command buffer");

  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(vkBeginCommandBuffer(buffer, &begin), "begin a command buffer");
  commands(buffer);
  const VkMemoryBarrier publish{
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
      .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
  vkCmdPipelineBarrier(buffer, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                       VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                       &publish, 0, nullptr, 0, nullptr);
  check(vkEndCommandBuffer(buffer), "end a command buffer");

  const VkSubmitInfo submit{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &buffer};
  check(vkQueueSubmit(queue_, 1, &submit, VK_NULL_HANDLE), "submit commands");
  check(vkQueueWaitIdle(queue_), "wait for the queue");
}

}  // namespace downshift::runtime
