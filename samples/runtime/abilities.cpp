#include "samples/runtime/abilities.h"

#include <algorithm>

namespace downshift::runtime {
namespace {

template <typename Head, typename Link>
void chain(Head& head, Link& link, VkStructureType type) {
  link.sType = type;
  link.pNext = head.pNext;
  head.pNext = &link;
}

}  // namespace

Abilities::Abilities(const Instance& instance)
    : physical_device(instance.first_physical_device()),
      extensions(enumerate<VkExtensionProperties>(vkEnumerateDeviceExtensionProperties,
                                                  physical_device, nullptr)) {
  vkGetPhysicalDeviceProperties(physical_device, &properties);
  vkGetPhysicalDeviceFeatures(physical_device, &features.features);
  api_version = std::min(instance.api_version(), properties.apiVersion);

  want(VK_EXT_SHADER_SUBGROUP_BALLOT_EXTENSION_NAME);
  want(VK_EXT_SHADER_SUBGROUP_VOTE_EXTENSION_NAME);
  want(VK_KHR_SHADER_DRAW_PARAMETERS_EXTENSION_NAME);
  if (api_version >= VK_API_VERSION_1_1) {
    query_properties();
    query_features();
  }
}

bool Abilities::has_extension(std::string_view name) const {
  return std::ranges::any_of(extensions, [&](const VkExtensionProperties& extension) {
    return extension.extensionName == name;
  });
}

void Abilities::query_properties() {
  VkPhysicalDeviceProperties2 head{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  chain(head, subgroup, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES);
  if (api_version >= VK_API_VERSION_1_3) {
    chain(head, size_control, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES);
  }
  vkGetPhysicalDeviceProperties2(physical_device, &head);
}

void Abilities::query_features() {
  features.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
  if (api_version >= VK_API_VERSION_1_2) {
    chain(features, features11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES);
    chain(features, features12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
  }
  if (api_version >= VK_API_VERSION_1_3) {
    chain(features, features13, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
  }
  if (api_version >= VK_API_VERSION_1_4) {
    chain(features, features14, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_4_FEATURES);
  } else if (want(VK_KHR_SHADER_SUBGROUP_ROTATE_EXTENSION_NAME)) {
    chain(features, rotate, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SUBGROUP_ROTATE_FEATURES);
  }
  if (want(VK_KHR_SHADER_EXPECT_ASSUME_EXTENSION_NAME) && api_version < VK_API_VERSION_1_4) {
    chain(features, expect_assume, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_EXPECT_ASSUME_FEATURES);
  }
  if (want(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME)) {
    chain(features, atomic_float,
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT);
  }
  if (want(VK_EXT_SHADER_ATOMIC_FLOAT_2_EXTENSION_NAME)) {
    chain(features, atomic_float2,
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_2_FEATURES_EXT);
  }
  if (want(VK_KHR_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_EXTENSION_NAME)) {
    chain(features, explicit_layout,
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR);
  }
  if (want(VK_KHR_SHADER_MAXIMAL_RECONVERGENCE_EXTENSION_NAME)) {
    chain(features, maximal_reconvergence,
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR);
  }
  if (want(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME)) {
    chain(features, pipeline_statistics,
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR);
  }
  if (api_version >= VK_API_VERSION_1_2 && want(VK_EXT_MESH_SHADER_EXTENSION_NAME)) {
    chain(features, mesh_shader, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT);
  }
  if (want(VK_KHR_COMPUTE_SHADER_DERIVATIVES_EXTENSION_NAME)) {
    chain(features, compute_derivatives,
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COMPUTE_SHADER_DERIVATIVES_FEATURES_KHR);
  }
  if (api_version >= VK_API_VERSION_1_3) {
    chain_drawing_features();
  }
  vkGetPhysicalDeviceFeatures2(physical_device, &features);
  mesh_shader.primitiveFragmentShadingRateMeshShader = VK_FALSE;  // It needs another extension.
}

void Abilities::chain_drawing_features() {
  if (want(VK_EXT_VERTEX_INPUT_DYNAMIC_STATE_EXTENSION_NAME)) {
    chain(features, dynamic_vertex_input,
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_INPUT_DYNAMIC_STATE_FEATURES_EXT);
  }
  if (want(VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME) &&
      want(VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME)) {
    chain(features, pipeline_library,
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT);
  }
  if (want(VK_EXT_SHADER_OBJECT_EXTENSION_NAME)) {
    chain(features, shader_object, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT);
  }
  if (want(VK_EXT_MULTI_DRAW_EXTENSION_NAME)) {
    chain(features, multi_draw, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTI_DRAW_FEATURES_EXT);
  }
  if (want(VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME)) {
    chain(features, transform_feedback,
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_FEATURES_EXT);
  }
}

bool Abilities::want(const char* extension) {
  const bool is_offered = has_extension(extension);
  if (is_offered) {
    shader_extensions.push_back(extension);
  }
  return is_offered;
}

}  // namespace downshift::runtime
