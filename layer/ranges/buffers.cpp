// Makes buffers large enough for padded ranges, and keeps that room from the application.

#include <algorithm>

#include "layer/ranges/padding.h"

namespace downshift::layer::ranges {
namespace {

VkResult create_padded_buffer(Device& device, PFN_vkCreateBuffer next, VkDevice handle,
                              const VkBufferCreateInfo* info,
                              const VkAllocationCallbacks* allocator, VkBuffer* buffer) {
  VkBufferCreateInfo real = *info;
  real.size = real_size(device, *info);
  const VkResult result = next(handle, &real, allocator, buffer);
  if (result == VK_SUCCESS) {
    const UndoOnThrow undo([&] { device.next.vkDestroyBuffer(handle, *buffer, allocator); });
    device.padding->buffers.insert(
        *buffer, std::make_unique<const BufferSize>(BufferSize{info->size, real.size}));
  }
  return result;
}

void destroy_padded_buffer(Device& device, PFN_vkDestroyBuffer next, VkDevice handle,
                           VkBuffer buffer, const VkAllocationCallbacks* allocator) {
  device.padding->buffers.take(buffer);
  next(handle, buffer, allocator);
}

// The answer must hold for the buffer that will really be made.
void get_padded_requirements(Device& device, PFN_vkGetDeviceBufferMemoryRequirements next,
                             VkDevice handle, const VkDeviceBufferMemoryRequirements* info,
                             VkMemoryRequirements2* requirements) {
  VkBufferCreateInfo buffer = *info->pCreateInfo;
  buffer.size = real_size(device, buffer);
  const VkDeviceBufferMemoryRequirements real = {info->sType, info->pNext, &buffer};
  next(handle, &real, requirements);
}

void fill_buffer(Device& device, PFN_vkCmdFillBuffer next, VkCommandBuffer commands,
                 VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size, uint32_t word) {
  const VkDeviceSize asked = asked_size(device, buffer, offset, size);
  // The rest of a buffer is filled only as far as whole words go.
  const VkDeviceSize filled = asked == size ? size : asked - asked % sizeof word;
  if (filled != 0) {
    next(commands, buffer, offset, filled, word);
  }
}

struct FormatRun {
  VkFormat last;
  VkDeviceSize texel_size;
};

// The formats of Vulkan 1.0 that a texel buffer can have, in the order of their numbers.
constexpr auto format_runs = std::to_array<FormatRun>({
    {VK_FORMAT_R4G4_UNORM_PACK8, 1},
    {VK_FORMAT_A1R5G5B5_UNORM_PACK16, 2},
    {VK_FORMAT_R8_SRGB, 1},
    {VK_FORMAT_R8G8_SRGB, 2},
    {VK_FORMAT_B8G8R8_SRGB, 3},
    {VK_FORMAT_A2B10G10R10_SINT_PACK32, 4},
    {VK_FORMAT_R16_SFLOAT, 2},
    {VK_FORMAT_R16G16_SFLOAT, 4},
    {VK_FORMAT_R16G16B16_SFLOAT, 6},
    {VK_FORMAT_R16G16B16A16_SFLOAT, 8},
    {VK_FORMAT_R32_SFLOAT, 4},
    {VK_FORMAT_R32G32_SFLOAT, 8},
    {VK_FORMAT_R32G32B32_SFLOAT, 12},
    {VK_FORMAT_R32G32B32A32_SFLOAT, 16},
    {VK_FORMAT_R64_SFLOAT, 8},
    {VK_FORMAT_R64G64_SFLOAT, 16},
    {VK_FORMAT_R64G64B64_SFLOAT, 24},
    {VK_FORMAT_R64G64B64A64_SFLOAT, 32},
    {VK_FORMAT_E5B9G9R9_UFLOAT_PACK32, 4},
});

VkResult create_view(Device& device, PFN_vkCreateBufferView next, VkDevice handle,
                     const VkBufferViewCreateInfo* info, const VkAllocationCallbacks* allocator,
                     VkBufferView* view) {
  VkBufferViewCreateInfo real = *info;
  const VkDeviceSize asked = asked_size(device, info->buffer, info->offset, info->range);
  const auto* run = std::ranges::lower_bound(format_runs, info->format, {}, &FormatRun::last);
  if (asked != info->range && run != format_runs.end() && asked >= run->texel_size) {
    real.range = asked - asked % run->texel_size;
  }
  return next(handle, &real, allocator, view);
}

}  // namespace

std::span<const Hook> buffer_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkCreateBuffer, create_padded_buffer, is_padding),
      DOWNSHIFT_HOOK(vkGetDeviceBufferMemoryRequirements, get_padded_requirements, is_padding),
      DOWNSHIFT_HOOK(vkGetDeviceBufferMemoryRequirementsKHR, get_padded_requirements, is_padding),
      DOWNSHIFT_HOOK(vkDestroyBuffer, destroy_padded_buffer, is_padding),
      DOWNSHIFT_HOOK(vkCmdFillBuffer, fill_buffer, is_padding),
      DOWNSHIFT_HOOK(vkCreateBufferView, create_view, is_padding),
  };
  return hooks;
}

}  // namespace downshift::layer::ranges
