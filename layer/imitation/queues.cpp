// Queue families stay the driver's, less the flags of features that are not presented.

#include "layer/imitation/imitation.h"

namespace downshift::layer::imitation {
namespace {

VkQueueFlags withheld_queue_flags(const plan::Plan& plan) {
  VkQueueFlags withheld = 0;
  const auto withhold = [&](VkQueueFlags bit, const auto& has) {
    withheld |= has(plan.driver) && !has(plan.presented) ? bit : 0;
  };
  for (const auto& pair :
       {std::pair(VK_QUEUE_SPARSE_BINDING_BIT, DOWNSHIFT_FLAG(Features2, features.sparseBinding)),
        std::pair(VK_QUEUE_PROTECTED_BIT, DOWNSHIFT_FLAG(Vulkan11Features, protectedMemory))}) {
    withhold(pair.first, [&](const auto& device) { return device.has(pair.second); });
  }
  for (const auto& pair :
       {std::pair(VK_QUEUE_VIDEO_DECODE_BIT_KHR, VK_KHR_VIDEO_DECODE_QUEUE_EXTENSION_NAME),
        std::pair(VK_QUEUE_VIDEO_ENCODE_BIT_KHR, VK_KHR_VIDEO_ENCODE_QUEUE_EXTENSION_NAME),
        std::pair(VK_QUEUE_OPTICAL_FLOW_BIT_NV, VK_NV_OPTICAL_FLOW_EXTENSION_NAME)}) {
    withhold(pair.first, [&](const auto& device) { return device.has_extension(pair.second); });
  }
  return withheld;
}

VkQueueFlags& flags_in(VkQueueFamilyProperties& family) {
  return family.queueFlags;
}

VkQueueFlags& flags_in(VkQueueFamilyProperties2& family) {
  return family.queueFamilyProperties.queueFlags;
}

template <typename Family>
void get_families(Instance& instance, void(VKAPI_PTR* next)(VkPhysicalDevice, uint32_t*, Family*),
                  VkPhysicalDevice physical_device, uint32_t* count, Family* families) {
  next(physical_device, count, families);
  for (Family& family : std::span(families, families ? *count : 0)) {
    flags_in(family) &= ~withheld_queue_flags(instance.plan_for(physical_device));
  }
}

constexpr auto get_families1 = get_families<VkQueueFamilyProperties>;
constexpr auto get_families2 = get_families<VkQueueFamilyProperties2>;

}  // namespace

std::span<const Hook> queue_query_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkGetPhysicalDeviceQueueFamilyProperties, get_families1),
      DOWNSHIFT_HOOK(vkGetPhysicalDeviceQueueFamilyProperties2, get_families2),
      DOWNSHIFT_HOOK(vkGetPhysicalDeviceQueueFamilyProperties2KHR, get_families2),
  };
  return hooks;
}

}  // namespace downshift::layer::imitation
