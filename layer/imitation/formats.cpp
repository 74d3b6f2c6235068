// Answers queries about formats as the imitated device would, and holds images to those answers.

#include <algorithm>
#include <bit>

#include "layer/imitation/imitation.h"
#include "plan/device/fact_value.h"

namespace downshift::layer::imitation {
namespace {

using plan::DeviceDescription;

struct UsageRule {
  VkImageUsageFlags usage;
  VkFormatFeatureFlags2 any_of;
  std::string_view name;
};

constexpr auto usage_rules = std::to_array<UsageRule>({
    {VK_IMAGE_USAGE_TRANSFER_SRC_BIT, VK_FORMAT_FEATURE_TRANSFER_SRC_BIT, "transfer source"},
    {VK_IMAGE_USAGE_TRANSFER_DST_BIT, VK_FORMAT_FEATURE_TRANSFER_DST_BIT, "transfer destination"},
    {VK_IMAGE_USAGE_SAMPLED_BIT, VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT, "sampled image"},
    {VK_IMAGE_USAGE_STORAGE_BIT, VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT, "storage image"},
    {VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT,
     "color attachment"},
    {VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT,
     "depth or stencil attachment"},
    {VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT,
     VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_DEPTH_STENCIL_ATTACHMENT_BIT,
     "input attachment"},
});

// What both an image's creation and a query about it give.
struct ImageKind {
  VkFormat format;
  VkImageType type;
  VkImageTiling tiling;
  VkImageUsageFlags usage;
  VkImageCreateFlags flags;
};

// Why the device has no such images. Empty if it has.
std::vector<std::string> objections_to(const ImageKind& image, const DeviceDescription& device) {
  std::vector<std::string> objections;
  if ((image.flags & VK_IMAGE_CREATE_SPARSE_BINDING_BIT) != 0 &&
      !device.has(DOWNSHIFT_FLAG(Features2, features.sparseBinding))) {
    objections.emplace_back("it lacks sparseBinding");
  }
  // A profile has nothing on external formats and DRM modifiers.
  if (image.format == VK_FORMAT_UNDEFINED || image.tiling > VK_IMAGE_TILING_LINEAR) {
    return objections;
  }
  const bool is_linear = image.tiling == VK_IMAGE_TILING_LINEAR;
  const plan::FormatFeatures all = device.features_of(image.format);
  VkFormatFeatureFlags2 features = is_linear ? all.linear : all.optimal;
  const std::string subject =
      std::string(name_of_enumerant(plan::EnumId::format, static_cast<uint64_t>(image.format))) +
      (is_linear ? " with linear tiling" : "");
  if (features == 0) {
    objections.push_back("it has no images of " + subject);
    return objections;
  }
  if (device.api_version() < VK_API_VERSION_1_1) {  // These two bits went without saying.
    features |= VK_FORMAT_FEATURE_TRANSFER_SRC_BIT | VK_FORMAT_FEATURE_TRANSFER_DST_BIT;
  }
  // With extended usage, the format of a view may have what the image's lacks.
  const VkImageUsageFlags usage =
      (image.flags & VK_IMAGE_CREATE_EXTENDED_USAGE_BIT) == 0 ? image.usage : 0;
  for (const UsageRule& rule : usage_rules) {
    if ((usage & rule.usage) != 0 && (features & rule.any_of) == 0) {
      objections.push_back("its " + subject + " cannot be a " + std::string(rule.name));
    }
  }
  return objections;
}

plan::Fact dimension_limit_of(const ImageKind& image) {
  if (image.type != VK_IMAGE_TYPE_2D) {
    return image.type == VK_IMAGE_TYPE_1D ? DOWNSHIFT_LIMIT(maxImageDimension1D)
                                          : DOWNSHIFT_LIMIT(maxImageDimension3D);
  }
  return (image.flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT) != 0
             ? DOWNSHIFT_LIMIT(maxImageDimensionCube)
             : DOWNSHIFT_LIMIT(maxImageDimension2D);
}

// A profile has sample counts by usage, and not by format.
VkSampleCountFlags sample_counts_of(const ImageKind& image, const DeviceDescription& device) {
  VkSampleCountFlags counts = ~VkSampleCountFlags{0};
  const auto limit = [&](VkImageUsageFlags usage, const auto&... any_of) {
    counts &= (image.usage & usage) == 0 ? counts : (device.get(any_of) | ...);
  };
  limit(VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, DOWNSHIFT_LIMIT(framebufferColorSampleCounts));
  limit(VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT, DOWNSHIFT_LIMIT(framebufferDepthSampleCounts),
        DOWNSHIFT_LIMIT(framebufferStencilSampleCounts));
  limit(VK_IMAGE_USAGE_SAMPLED_BIT, DOWNSHIFT_LIMIT(sampledImageColorSampleCounts),
        DOWNSHIFT_LIMIT(sampledImageDepthSampleCounts));
  limit(VK_IMAGE_USAGE_STORAGE_BIT, DOWNSHIFT_LIMIT(storageImageSampleCounts));
  return counts | VK_SAMPLE_COUNT_1_BIT;
}

VkResult present_image(const plan::Plan& plan, const ImageKind& image, VkResult drivers_result,
                       VkImageFormatProperties& answer) {
  if (!plan.is_whole_device || drivers_result != VK_SUCCESS) {
    return drivers_result;
  }
  const DeviceDescription& device = plan.presented;
  if (!objections_to(image, device).empty()) {
    answer = {};
    return VK_ERROR_FORMAT_NOT_SUPPORTED;
  }
  const uint32_t most = device.get(dimension_limit_of(image));
  auto& [width, height, depth] = answer.maxExtent;
  answer.maxExtent = {std::min(width, most), std::min(height, most), std::min(depth, most)};
  answer.maxMipLevels = std::min(answer.maxMipLevels, static_cast<uint32_t>(std::bit_width(most)));
  answer.maxArrayLayers =
      std::min(answer.maxArrayLayers, device.get(DOWNSHIFT_LIMIT(maxImageArrayLayers)));
  answer.sampleCounts &= sample_counts_of(image, device);
  return VK_SUCCESS;
}

// For VkFormatProperties and VkFormatProperties3.
template <typename Properties>
void present_format(const plan::Plan& plan, VkFormat format, Properties* answer) {
  if (plan.is_whole_device && answer) {
    using Flags = decltype(answer->bufferFeatures);
    const plan::FormatFeatures features = plan.presented.features_of(format);
    answer->linearTilingFeatures &= static_cast<Flags>(features.linear);
    answer->optimalTilingFeatures &= static_cast<Flags>(features.optimal);
    answer->bufferFeatures &= static_cast<Flags>(features.buffer);
  }
}

void get_format(Instance& instance, PFN_vkGetPhysicalDeviceFormatProperties next,
                VkPhysicalDevice physical_device, VkFormat format, VkFormatProperties* answer) {
  next(physical_device, format, answer);
  present_format(instance.plan_for(physical_device), format, answer);
}

void get_format2(Instance& instance, PFN_vkGetPhysicalDeviceFormatProperties2 next,
                 VkPhysicalDevice physical_device, VkFormat format, VkFormatProperties2* answer) {
  next(physical_device, format, answer);
  const plan::Plan& plan = instance.plan_for(physical_device);
  present_format(plan, format, &answer->formatProperties);
  present_format(plan, format, plan::find_in_output_chain<VkFormatProperties3>(answer));
}

VkResult get_image_format(Instance& instance, PFN_vkGetPhysicalDeviceImageFormatProperties next,
                          VkPhysicalDevice physical_device, VkFormat format, VkImageType type,
                          VkImageTiling tiling, VkImageUsageFlags usage, VkImageCreateFlags flags,
                          VkImageFormatProperties* answer) {
  const VkResult result = next(physical_device, format, type, tiling, usage, flags, answer);
  return present_image(instance.plan_for(physical_device), {format, type, tiling, usage, flags},
                       result, *answer);
}

VkResult get_image_format2(Instance& instance, PFN_vkGetPhysicalDeviceImageFormatProperties2 next,
                           VkPhysicalDevice physical_device,
                           const VkPhysicalDeviceImageFormatInfo2* info,
                           VkImageFormatProperties2* answer) {
  const VkResult result = next(physical_device, info, answer);
  return present_image(instance.plan_for(physical_device),
                       {info->format, info->type, info->tiling, info->usage, info->flags}, result,
                       answer->imageFormatProperties);
}

bool has_sparse_images(const plan::Plan& plan, VkFormat format, VkImageType type) {
  const plan::Flag residency = type == VK_IMAGE_TYPE_3D
                                   ? DOWNSHIFT_FLAG(Features2, features.sparseResidencyImage3D)
                                   : DOWNSHIFT_FLAG(Features2, features.sparseResidencyImage2D);
  return !plan.is_whole_device ||
         (plan.presented.has(residency) && plan.presented.features_of(format).optimal != 0);
}

void get_sparse_format(Instance& instance, PFN_vkGetPhysicalDeviceSparseImageFormatProperties next,
                       VkPhysicalDevice physical_device, VkFormat format, VkImageType type,
                       VkSampleCountFlagBits samples, VkImageUsageFlags usage, VkImageTiling tiling,
                       uint32_t* count, VkSparseImageFormatProperties* answers) {
  if (has_sparse_images(instance.plan_for(physical_device), format, type)) {
    next(physical_device, format, type, samples, usage, tiling, count, answers);
  } else {
    *count = 0;
  }
}

void get_sparse_format2(Instance& instance,
                        PFN_vkGetPhysicalDeviceSparseImageFormatProperties2 next,
                        VkPhysicalDevice physical_device,
                        const VkPhysicalDeviceSparseImageFormatInfo2* info, uint32_t* count,
                        VkSparseImageFormatProperties2* answers) {
  if (has_sparse_images(instance.plan_for(physical_device), info->format, info->type)) {
    next(physical_device, info, count, answers);
  } else {
    *count = 0;
  }
}

VkResult create_image(Device& device, PFN_vkCreateImage next, VkDevice handle,
                      const VkImageCreateInfo* info, const VkAllocationCallbacks* allocator,
                      VkImage* image) {
  *image = VK_NULL_HANDLE;
  const DeviceDescription& presented = device.plan.presented;
  const ImageKind kind = {info->format, info->imageType, info->tiling, info->usage, info->flags};
  Objections objections(device.plan, objections_to(kind, presented));
  objections.hold_to(dimension_limit_of(kind),
                     std::max({info->extent.width, info->extent.height, info->extent.depth}));
  objections.hold_to(DOWNSHIFT_LIMIT(maxImageArrayLayers), info->arrayLayers);
  if ((info->samples & sample_counts_of(kind, presented)) == 0) {
    objections.add("it has no " + std::to_string(info->samples) + " samples for this usage");
  }
  objections.refuse("vkCreateImage", "image");
  return next(handle, info, allocator, image);
}

}  // namespace

std::span<const Hook> format_query_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkGetPhysicalDeviceFormatProperties, get_format),
      DOWNSHIFT_HOOK(vkGetPhysicalDeviceFormatProperties2, get_format2),
      DOWNSHIFT_HOOK(vkGetPhysicalDeviceFormatProperties2KHR, get_format2),
      DOWNSHIFT_HOOK(vkGetPhysicalDeviceImageFormatProperties, get_image_format),
      DOWNSHIFT_HOOK(vkGetPhysicalDeviceImageFormatProperties2, get_image_format2),
      DOWNSHIFT_HOOK(vkGetPhysicalDeviceImageFormatProperties2KHR, get_image_format2),
      DOWNSHIFT_HOOK(vkGetPhysicalDeviceSparseImageFormatProperties, get_sparse_format),
      DOWNSHIFT_HOOK(vkGetPhysicalDeviceSparseImageFormatProperties2, get_sparse_format2),
      DOWNSHIFT_HOOK(vkGetPhysicalDeviceSparseImageFormatProperties2KHR, get_sparse_format2),
  };
  return hooks;
}

std::span<const Hook> image_hooks() {
  static const std::array hooks = {DOWNSHIFT_HOOK(vkCreateImage, create_image, is_whole_device)};
  return hooks;
}

}  // namespace downshift::layer::imitation
