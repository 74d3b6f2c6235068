#pragma once

#include <vulkan/vulkan.h>

#include <cstdint>

#include "plan/device/device_description.h"

namespace downshift::plan {

// The layer passes the next layer's commands here, and the command passes the loader's.
struct DeviceQueries {
  PFN_vkEnumerateDeviceExtensionProperties extensions;
  PFN_vkGetPhysicalDeviceFeatures features;
  PFN_vkGetPhysicalDeviceFeatures2 features2;
  PFN_vkGetPhysicalDeviceProperties properties;
  PFN_vkGetPhysicalDeviceProperties2 properties2;
  PFN_vkGetPhysicalDeviceFormatProperties format_properties = nullptr;  // Null to leave them out.
};

// Asks a device for every fact that it reports. Throws std::runtime_error if it cannot answer.
DeviceDescription probe(VkPhysicalDevice device, const DeviceQueries& queries,
                        uint32_t instance_version);

}  // namespace downshift::plan
