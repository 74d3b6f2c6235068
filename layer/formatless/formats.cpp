// Notes the format of each view, and presents the formats that can be read without declaring them.

#include "layer/formatless/tables.h"
#include "plan/features/formatless_reads.h"

namespace downshift::layer::formatless {
namespace {

FormatCode code_on(const Device& device, VkFormat format) {
  return plan::format_code_of(format, device.plan.lowering.target);
}

VkResult create_image_view(Device& device, PFN_vkCreateImageView next, VkDevice handle,
                           const VkImageViewCreateInfo* info,
                           const VkAllocationCallbacks* allocator, VkImageView* made) {
  const VkResult result = next(handle, info, allocator, made);
  if (result == VK_SUCCESS) {
    remember(device, device.format_tables->image_views, *made, code_on(device, info->format),
             "vkDestroyImageView", allocator);
  }
  return result;
}

VkResult create_buffer_view(Device& device, PFN_vkCreateBufferView next, VkDevice handle,
                            const VkBufferViewCreateInfo* info,
                            const VkAllocationCallbacks* allocator, VkBufferView* made) {
  const VkResult result = next(handle, info, allocator, made);
  if (result == VK_SUCCESS) {
    remember(device, device.format_tables->buffer_views, *made, code_on(device, info->format),
             "vkDestroyBufferView", allocator);
  }
  return result;
}

// Only the 64-bit flags have the bit.
void present_readable_formats(Instance& instance, PFN_vkGetPhysicalDeviceFormatProperties2 next,
                              VkPhysicalDevice physical_device, VkFormat format,
                              VkFormatProperties2* properties) {
  next(physical_device, format, properties);
  const auto present = [&](VkFormatFeatureFlags2& features) {
    features = with_formatless_reads(format, features, instance.plan_for(physical_device),
                                     instance.settings);
  };
  if (auto* tilings = plan::find_in_output_chain<VkFormatProperties3>(properties)) {
    present(tilings->linearTilingFeatures);
    present(tilings->optimalTilingFeatures);
    present(tilings->bufferFeatures);
  }
  auto* list = plan::find_in_output_chain<VkDrmFormatModifierPropertiesList2EXT>(properties);
  if (list && list->pDrmFormatModifierProperties) {
    for (auto& modifier :
         std::span(list->pDrmFormatModifierProperties, list->drmFormatModifierCount)) {
      present(modifier.drmFormatModifierTilingFeatures);
    }
  }
}

}  // namespace

std::span<const Hook> view_hooks() {
  constexpr auto forget_image_view = forget<&Tables::image_views, VkImageView>;
  constexpr auto forget_buffer_view = forget<&Tables::buffer_views, VkBufferView>;
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkCreateImageView, create_image_view, keeps_tables),
      DOWNSHIFT_HOOK(vkDestroyImageView, forget_image_view, keeps_tables),
      DOWNSHIFT_HOOK(vkCreateBufferView, create_buffer_view, keeps_tables),
      DOWNSHIFT_HOOK(vkDestroyBufferView, forget_buffer_view, keeps_tables),
  };
  return hooks;
}

std::span<const Hook> format_query_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkGetPhysicalDeviceFormatProperties2, present_readable_formats),
      DOWNSHIFT_HOOK(vkGetPhysicalDeviceFormatProperties2KHR, present_readable_formats),
  };
  return hooks;
}

}  // namespace downshift::layer::formatless
