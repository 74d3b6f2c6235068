#pragma once

#include <vulkan/vulkan.h>

// The commands of the next layer down. Those that it does not offer are null.
namespace downshift::layer {

#define DOWNSHIFT_NEXT(command) \
  PFN_##command command = reinterpret_cast<PFN_##command>(get_proc_addr(handle, #command))

struct InstanceDispatch {
  VkInstance handle;
  PFN_vkGetInstanceProcAddr get_proc_addr;

  DOWNSHIFT_NEXT(vkDestroyInstance);
  DOWNSHIFT_NEXT(vkCreateDebugUtilsMessengerEXT);
  DOWNSHIFT_NEXT(vkDestroyDebugUtilsMessengerEXT);
  DOWNSHIFT_NEXT(vkEnumerateDeviceExtensionProperties);
  DOWNSHIFT_NEXT(vkGetPhysicalDeviceFeatures);
  DOWNSHIFT_NEXT(vkGetPhysicalDeviceFeatures2);
  DOWNSHIFT_NEXT(vkGetPhysicalDeviceFeatures2KHR);
  DOWNSHIFT_NEXT(vkGetPhysicalDeviceProperties);
  DOWNSHIFT_NEXT(vkGetPhysicalDeviceProperties2);
  DOWNSHIFT_NEXT(vkGetPhysicalDeviceProperties2KHR);
};

struct DeviceDispatch {
  VkDevice handle;
  PFN_vkGetDeviceProcAddr get_proc_addr;

  DOWNSHIFT_NEXT(vkDestroyDevice);
  DOWNSHIFT_NEXT(vkCreateShaderModule);
  DOWNSHIFT_NEXT(vkDestroyShaderModule);
  DOWNSHIFT_NEXT(vkGetShaderModuleIdentifierEXT);
  DOWNSHIFT_NEXT(vkGetShaderModuleCreateInfoIdentifierEXT);
  DOWNSHIFT_NEXT(vkCreateComputePipelines);
  DOWNSHIFT_NEXT(vkCreateGraphicsPipelines);
  DOWNSHIFT_NEXT(vkCreateRayTracingPipelinesKHR);
  DOWNSHIFT_NEXT(vkCreateRayTracingPipelinesNV);
  DOWNSHIFT_NEXT(vkCreateExecutionGraphPipelinesAMDX);
  DOWNSHIFT_NEXT(vkGetPipelineKeyKHR);
  DOWNSHIFT_NEXT(vkCreatePipelineBinariesKHR);
  DOWNSHIFT_NEXT(vkCreateShadersEXT);
  DOWNSHIFT_NEXT(vkGetShaderBinaryDataEXT);
};

#undef DOWNSHIFT_NEXT

}  // namespace downshift::layer
