// SwiftShader points a storage descriptor at plane 0 of a multi-planar image, whichever plane its
// view names. It lays the planes out as if they were images one after another. So each plane gets
// an image of its own in the same memory, and views of a plane become views of that image.

#include <algorithm>

#include "layer/core/hook.h"

namespace downshift::layer {
namespace {

struct PlanarFormat {
  VkFormat format;
  VkFormat luma;
  VkFormat chroma;
  uint32_t planes;
  uint32_t rows_per_chroma_row;
};

// All that SwiftShader has. Their chroma planes are half as wide.
constexpr auto planar_formats = std::to_array<PlanarFormat>({
    {VK_FORMAT_G8_B8_R8_3PLANE_420_UNORM, VK_FORMAT_R8_UNORM, VK_FORMAT_R8_UNORM, 3, 2},
    {VK_FORMAT_G8_B8R8_2PLANE_420_UNORM, VK_FORMAT_R8_UNORM, VK_FORMAT_R8G8_UNORM, 2, 2},
    {VK_FORMAT_G10X6_B10X6R10X6_2PLANE_420_UNORM_3PACK16, VK_FORMAT_R16_UNORM,
     VK_FORMAT_R16G16_UNORM, 2, 2},
    {VK_FORMAT_G10X6_B10X6R10X6_2PLANE_422_UNORM_3PACK16, VK_FORMAT_R16_UNORM,
     VK_FORMAT_R16G16_UNORM, 2, 1},
});

constexpr std::array<VkImageAspectFlags, 3> plane_aspects = {
    VK_IMAGE_ASPECT_PLANE_0_BIT, VK_IMAGE_ASPECT_PLANE_1_BIT, VK_IMAGE_ASPECT_PLANE_2_BIT};

VkImageCreateInfo info_for_plane(const VkImageCreateInfo& whole, const PlanarFormat& planar,
                                 uint32_t plane) {
  VkImageCreateInfo info = whole;
  info.flags |= VK_IMAGE_CREATE_ALIAS_BIT;
  info.format = plane == 0 ? planar.luma : planar.chroma;
  if (plane != 0) {
    info.extent.width /= 2;
    info.extent.height /= planar.rows_per_chroma_row;
  }
  return info;
}

void destroy_planes(const Device& device, std::span<const VkImage> planes) {
  for (VkImage plane : planes) {
    device.next.vkDestroyImage(device.next.handle, plane, nullptr);
  }
}

VkResult create_with_planes(Device& device, PFN_vkCreateImage next, VkDevice handle,
                            const VkImageCreateInfo* info, const VkAllocationCallbacks* allocator,
                            VkImage* made) {
  const auto* planar = std::ranges::find(planar_formats, info->format, &PlanarFormat::format);
  const VkResult result = next(handle, info, allocator, made);
  if (result != VK_SUCCESS || planar == planar_formats.end() ||
      (info->usage & VK_IMAGE_USAGE_STORAGE_BIT) == 0) {
    return result;
  }
  std::array<VkImage, 3> planes{};
  const UndoOnThrow undo([&] {
    destroy_planes(device, planes);
    device.next.vkDestroyImage(handle, *made, allocator);
  });
  for (uint32_t plane = 0; plane < planar->planes; ++plane) {
    const VkImageCreateInfo one = info_for_plane(*info, *planar, plane);
    if (const VkResult its = next(handle, &one, nullptr, &planes.at(plane)); its != VK_SUCCESS) {
      throw Refusal(its, "the driver could not create an image for a plane of a storage image");
    }
  }
  device.plane_images.insert(*made, std::make_unique<const std::vector<VkImage>>(
                                        planes.begin(), planes.begin() + planar->planes));
  return result;
}

void destroy_with_planes(Device& device, PFN_vkDestroyImage next, VkDevice handle, VkImage image,
                         const VkAllocationCallbacks* allocator) {
  if (const auto planes = device.plane_images.take(image)) {
    destroy_planes(device, *planes);
  }
  next(handle, image, allocator);
}

VkResult bind_planes(const Device& device, VkImage image, VkDeviceMemory memory,
                     VkDeviceSize offset) {
  const std::vector<VkImage>* planes = device.plane_images.find(image);
  VkResult result = VK_SUCCESS;
  for (size_t i = 0; planes && i < planes->size() && result == VK_SUCCESS; ++i) {
    VkMemoryRequirements requirements{};
    device.next.vkGetImageMemoryRequirements(device.next.handle, (*planes)[i], &requirements);
    result = device.next.vkBindImageMemory(device.next.handle, (*planes)[i], memory, offset);
    offset += requirements.size;
  }
  return result;
}

VkResult bind_with_planes(Device& device, PFN_vkBindImageMemory next, VkDevice handle,
                          VkImage image, VkDeviceMemory memory, VkDeviceSize offset) {
  const VkResult result = next(handle, image, memory, offset);
  return result == VK_SUCCESS ? bind_planes(device, image, memory, offset) : result;
}

VkResult bind_many_with_planes(Device& device, PFN_vkBindImageMemory2 next, VkDevice handle,
                               uint32_t count, const VkBindImageMemoryInfo* infos) {
  VkResult result = next(handle, count, infos);
  for (uint32_t i = 0; i < count && result == VK_SUCCESS; ++i) {
    result = bind_planes(device, infos[i].image, infos[i].memory, infos[i].memoryOffset);
  }
  return result;
}

VkResult view_plane(Device& device, PFN_vkCreateImageView next, VkDevice handle,
                    const VkImageViewCreateInfo* info, const VkAllocationCallbacks* allocator,
                    VkImageView* made) {
  VkImageViewCreateInfo edited = *info;
  const auto plane = static_cast<size_t>(
      std::ranges::find(plane_aspects, info->subresourceRange.aspectMask) - plane_aspects.begin());
  const std::vector<VkImage>* planes = device.plane_images.find(info->image);
  if (planes && plane < planes->size()) {
    edited.image = (*planes)[plane];
    edited.subresourceRange.aspectMask = VK_IMAGE_ASPECT_COLOR_BIT;
  }
  return next(handle, &edited, allocator, made);
}

bool confuses_planes(const Device& device) {
  return is_swiftshader(device.plan.driver);
}

}  // namespace

std::span<const Hook> plane_view_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkCreateImage, create_with_planes, confuses_planes),
      DOWNSHIFT_HOOK(vkDestroyImage, destroy_with_planes, confuses_planes),
      DOWNSHIFT_HOOK(vkBindImageMemory, bind_with_planes, confuses_planes),
      DOWNSHIFT_HOOK(vkBindImageMemory2, bind_many_with_planes, confuses_planes),
      DOWNSHIFT_HOOK(vkBindImageMemory2KHR, bind_many_with_planes, confuses_planes),
      DOWNSHIFT_HOOK(vkCreateImageView, view_plane, confuses_planes),
  };
  return hooks;
}

}  // namespace downshift::layer
