#pragma once

#include <string_view>
#include <vector>

#include "samples/runtime/instance.h"

namespace downshift::runtime {

// What the first device of an instance reports. Structs beyond `api_version` stay zero. They point
// at each other, ready for vkCreateDevice, so the whole cannot be copied.
struct Abilities {
  explicit Abilities(const Instance& instance);
  Abilities(const Abilities&) = delete;
  Abilities& operator=(const Abilities&) = delete;

  bool has_extension(std::string_view name) const;

  VkPhysicalDevice physical_device;
  uint32_t api_version = 0;  // The lower of the application's and the device's.
  std::vector<VkExtensionProperties> extensions;
  std::vector<const char*> shader_extensions;  // Those that a Device enables.

  VkPhysicalDeviceProperties properties{};
  VkPhysicalDeviceSubgroupProperties subgroup{};
  VkPhysicalDeviceSubgroupSizeControlProperties size_control{};

  VkPhysicalDeviceFeatures2 features{};
  VkPhysicalDeviceVulkan11Features features11{};
  VkPhysicalDeviceVulkan12Features features12{};
  VkPhysicalDeviceVulkan13Features features13{};
  VkPhysicalDeviceVulkan14Features features14{};
  VkPhysicalDeviceShaderSubgroupRotateFeatures rotate{};  // Before Vulkan 1.4 only.
  VkPhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR explicit_layout{};
  VkPhysicalDeviceShaderMaximalReconvergenceFeaturesKHR maximal_reconvergence{};
  VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR pipeline_statistics{};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomic_float{};
  VkPhysicalDeviceShaderAtomicFloat2FeaturesEXT atomic_float2{};
  VkPhysicalDeviceShaderExpectAssumeFeatures expect_assume{};  // Before Vulkan 1.4 only.
  VkPhysicalDeviceMeshShaderFeaturesEXT mesh_shader{};
  VkPhysicalDeviceComputeShaderDerivativesFeaturesKHR compute_derivatives{};
  VkPhysicalDeviceVertexInputDynamicStateFeaturesEXT dynamic_vertex_input{};
  VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT pipeline_library{};
  VkPhysicalDeviceShaderObjectFeaturesEXT shader_object{};
  VkPhysicalDeviceMultiDrawFeaturesEXT multi_draw{};
  VkPhysicalDeviceTransformFeedbackFeaturesEXT transform_feedback{};

 private:
  void query_properties();
  void query_features();
  void chain_drawing_features();
  bool want(const char* extension);
};

}  // namespace downshift::runtime
