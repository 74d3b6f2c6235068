#pragma once

#include <vulkan/vulkan.h>

// The commands of the next layer down, for calls that the layer makes on its own behalf. These pass
// by every hook. Those that the next layer does not offer are null.
namespace downshift::layer {

#define DOWNSHIFT_NEXT(command) \
  PFN_##command command = reinterpret_cast<PFN_##command>(get_proc_addr(handle, #command))

struct InstanceDispatch {
  VkInstance handle;
  PFN_vkGetInstanceProcAddr get_proc_addr;

  DOWNSHIFT_NEXT(vkDestroyInstance);
  DOWNSHIFT_NEXT(vkDestroyDebugUtilsMessengerEXT);
  DOWNSHIFT_NEXT(vkEnumerateDeviceExtensionProperties);
  DOWNSHIFT_NEXT(vkGetPhysicalDeviceFeatures);
  DOWNSHIFT_NEXT(vkGetPhysicalDeviceFeatures2);
  DOWNSHIFT_NEXT(vkGetPhysicalDeviceFormatProperties);
  DOWNSHIFT_NEXT(vkGetPhysicalDeviceMemoryProperties);
  DOWNSHIFT_NEXT(vkGetPhysicalDeviceQueueFamilyProperties);
  DOWNSHIFT_NEXT(vkGetPhysicalDeviceProperties);
  DOWNSHIFT_NEXT(vkGetPhysicalDeviceProperties2);
};

struct DeviceDispatch {
  VkDevice handle;
  PFN_vkGetDeviceProcAddr get_proc_addr;

  DOWNSHIFT_NEXT(vkDestroyDevice);
  DOWNSHIFT_NEXT(vkCreateShaderModule);
  DOWNSHIFT_NEXT(vkDestroyShaderModule);
  DOWNSHIFT_NEXT(vkDestroyPipeline);
  DOWNSHIFT_NEXT(vkDestroyShaderEXT);
  DOWNSHIFT_NEXT(vkDestroyDescriptorUpdateTemplate);
  DOWNSHIFT_NEXT(vkDestroyDescriptorUpdateTemplateKHR);

  DOWNSHIFT_NEXT(vkCreateBuffer);
  DOWNSHIFT_NEXT(vkDestroyBuffer);
  DOWNSHIFT_NEXT(vkGetBufferMemoryRequirements);
  DOWNSHIFT_NEXT(vkGetDeviceBufferMemoryRequirements);
  DOWNSHIFT_NEXT(vkGetDeviceBufferMemoryRequirementsKHR);
  DOWNSHIFT_NEXT(vkGetBufferDeviceAddress);
  DOWNSHIFT_NEXT(vkGetBufferDeviceAddressKHR);
  DOWNSHIFT_NEXT(vkBindBufferMemory);
  DOWNSHIFT_NEXT(vkAllocateMemory);
  DOWNSHIFT_NEXT(vkFreeMemory);
  DOWNSHIFT_NEXT(vkMapMemory);

  DOWNSHIFT_NEXT(vkDestroyImage);
  DOWNSHIFT_NEXT(vkGetImageMemoryRequirements);
  DOWNSHIFT_NEXT(vkBindImageMemory);

  DOWNSHIFT_NEXT(vkCreateCommandPool);
  DOWNSHIFT_NEXT(vkDestroyCommandPool);
  DOWNSHIFT_NEXT(vkAllocateCommandBuffers);
  DOWNSHIFT_NEXT(vkFreeCommandBuffers);
  DOWNSHIFT_NEXT(vkBeginCommandBuffer);
  DOWNSHIFT_NEXT(vkEndCommandBuffer);
  DOWNSHIFT_NEXT(vkCmdPipelineBarrier);
  DOWNSHIFT_NEXT(vkCmdBindVertexBuffers);
  DOWNSHIFT_NEXT(vkCmdBindVertexBuffers2);
  DOWNSHIFT_NEXT(vkCmdBindVertexBuffers2EXT);
  DOWNSHIFT_NEXT(vkCmdSetVertexInputEXT);
};

#undef DOWNSHIFT_NEXT

// A command under whichever of its two names the device has.
template <typename Command>
Command either(Command one, Command other) {
  return one ? one : other;
}

}  // namespace downshift::layer
