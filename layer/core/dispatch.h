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
  DOWNSHIFT_NEXT(vkGetPhysicalDeviceMemoryProperties);
  DOWNSHIFT_NEXT(vkGetPhysicalDeviceQueueFamilyProperties);
  DOWNSHIFT_NEXT(vkGetPhysicalDeviceProperties);
  DOWNSHIFT_NEXT(vkGetPhysicalDeviceProperties2);
  DOWNSHIFT_NEXT(vkGetPhysicalDeviceProperties2KHR);
  DOWNSHIFT_NEXT(vkGetPhysicalDeviceToolProperties);
  DOWNSHIFT_NEXT(vkGetPhysicalDeviceToolPropertiesEXT);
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

  // For draw parameters.
  DOWNSHIFT_NEXT(vkDestroyPipeline);
  DOWNSHIFT_NEXT(vkDestroyShaderEXT);
  DOWNSHIFT_NEXT(vkCreateBuffer);
  DOWNSHIFT_NEXT(vkDestroyBuffer);
  DOWNSHIFT_NEXT(vkGetBufferMemoryRequirements);
  DOWNSHIFT_NEXT(vkGetDeviceBufferMemoryRequirements);
  DOWNSHIFT_NEXT(vkGetDeviceBufferMemoryRequirementsKHR);
  DOWNSHIFT_NEXT(vkBindBufferMemory);
  DOWNSHIFT_NEXT(vkAllocateMemory);
  DOWNSHIFT_NEXT(vkFreeMemory);
  DOWNSHIFT_NEXT(vkMapMemory);
  DOWNSHIFT_NEXT(vkCreateRenderPass);
  DOWNSHIFT_NEXT(vkCreateRenderPass2);
  DOWNSHIFT_NEXT(vkCreateRenderPass2KHR);
  DOWNSHIFT_NEXT(vkQueueSubmit2);
  DOWNSHIFT_NEXT(vkQueueSubmit2KHR);
  DOWNSHIFT_NEXT(vkCreateCommandPool);
  DOWNSHIFT_NEXT(vkDestroyCommandPool);
  DOWNSHIFT_NEXT(vkAllocateCommandBuffers);
  DOWNSHIFT_NEXT(vkFreeCommandBuffers);
  DOWNSHIFT_NEXT(vkBeginCommandBuffer);
  DOWNSHIFT_NEXT(vkEndCommandBuffer);
  DOWNSHIFT_NEXT(vkCmdExecuteCommands);
  DOWNSHIFT_NEXT(vkCmdBindPipeline);
  DOWNSHIFT_NEXT(vkCmdBindShadersEXT);
  DOWNSHIFT_NEXT(vkCmdBindVertexBuffers);
  DOWNSHIFT_NEXT(vkCmdBindVertexBuffers2);
  DOWNSHIFT_NEXT(vkCmdBindVertexBuffers2EXT);
  DOWNSHIFT_NEXT(vkCmdSetVertexInputEXT);
  DOWNSHIFT_NEXT(vkCmdDraw);
  DOWNSHIFT_NEXT(vkCmdDrawIndexed);
  DOWNSHIFT_NEXT(vkCmdDrawIndirect);
  DOWNSHIFT_NEXT(vkCmdDrawIndexedIndirect);
  DOWNSHIFT_NEXT(vkCmdDrawIndirectCount);
  DOWNSHIFT_NEXT(vkCmdDrawIndexedIndirectCount);
  DOWNSHIFT_NEXT(vkCmdDrawIndirectByteCountEXT);
  DOWNSHIFT_NEXT(vkCmdDrawMultiEXT);
  DOWNSHIFT_NEXT(vkCmdDrawMultiIndexedEXT);
  DOWNSHIFT_NEXT(vkCmdPipelineBarrier);
  DOWNSHIFT_NEXT(vkCmdPipelineBarrier2);
  DOWNSHIFT_NEXT(vkCmdPipelineBarrier2KHR);
  DOWNSHIFT_NEXT(vkCmdSetEvent);
  DOWNSHIFT_NEXT(vkCmdSetEvent2);
  DOWNSHIFT_NEXT(vkCmdSetEvent2KHR);
  DOWNSHIFT_NEXT(vkCmdWaitEvents);
  DOWNSHIFT_NEXT(vkCmdWaitEvents2);
  DOWNSHIFT_NEXT(vkCmdWaitEvents2KHR);

  // For padded ranges.
  DOWNSHIFT_NEXT(vkCreateBufferView);
  DOWNSHIFT_NEXT(vkCmdFillBuffer);
  DOWNSHIFT_NEXT(vkUpdateDescriptorSets);
  DOWNSHIFT_NEXT(vkCmdPushDescriptorSet);
  DOWNSHIFT_NEXT(vkCmdPushDescriptorSetKHR);
  DOWNSHIFT_NEXT(vkCmdPushDescriptorSet2);
  DOWNSHIFT_NEXT(vkCmdPushDescriptorSet2KHR);
  DOWNSHIFT_NEXT(vkGetDescriptorEXT);
  DOWNSHIFT_NEXT(vkWriteResourceDescriptorsEXT);
  DOWNSHIFT_NEXT(vkCreateDescriptorUpdateTemplate);
  DOWNSHIFT_NEXT(vkCreateDescriptorUpdateTemplateKHR);
  DOWNSHIFT_NEXT(vkDestroyDescriptorUpdateTemplate);
  DOWNSHIFT_NEXT(vkDestroyDescriptorUpdateTemplateKHR);
  DOWNSHIFT_NEXT(vkUpdateDescriptorSetWithTemplate);
  DOWNSHIFT_NEXT(vkUpdateDescriptorSetWithTemplateKHR);
  DOWNSHIFT_NEXT(vkCmdPushDescriptorSetWithTemplate);
  DOWNSHIFT_NEXT(vkCmdPushDescriptorSetWithTemplateKHR);
  DOWNSHIFT_NEXT(vkCmdPushDescriptorSetWithTemplate2);
  DOWNSHIFT_NEXT(vkCmdPushDescriptorSetWithTemplate2KHR);
};

#undef DOWNSHIFT_NEXT

}  // namespace downshift::layer
