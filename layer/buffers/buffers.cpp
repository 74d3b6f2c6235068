// Creates buffers with what emulations need of them, and keeps any padding from the application.

#include <algorithm>

#include "layer/core/scratch.h"
#include "layer/draw/argument_buffers.h"
#include "layer/draw/hook.h"
#include "layer/ranges/padding.h"

namespace downshift::layer {
namespace {

bool edits_buffers(const Device& device) {
  return draw::is_emulating(device) || ranges::is_padding(device);
}

VkBufferCreateInfo edited(const Device& device, const VkBufferCreateInfo& info, Scratch& scratch) {
  VkBufferCreateInfo real = draw::with_vertex_usage(device, info, scratch);
  real.size = ranges::real_size(device, info);
  return real;
}

VkResult create_buffer(VkDevice handle, const VkBufferCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkBuffer* buffer) {
  const Device& device = device_of(handle);
  Scratch scratch;
  const VkBufferCreateInfo real = edited(device, *info, scratch);
  const VkResult result = device.next.vkCreateBuffer(handle, &real, allocator, buffer);
  if (result == VK_SUCCESS && ranges::is_padding(device)) {
    const UndoOnThrow undo([&] { device.next.vkDestroyBuffer(handle, *buffer, allocator); });
    device.padding->buffers.insert(*buffer, std::make_unique<const ranges::BufferSize>(
                                                ranges::BufferSize{info->size, real.size}));
  }
  return result;
}

void destroy_buffer(VkDevice handle, VkBuffer buffer, const VkAllocationCallbacks* allocator) {
  const Device& device = device_of(handle);
  if (ranges::is_padding(device)) {
    device.padding->buffers.take(buffer);
  }
  device.next.vkDestroyBuffer(handle, buffer, allocator);
}

// The answer must hold for the buffer that will really be made.
template <auto next_query>
void get_requirements(VkDevice handle, const VkDeviceBufferMemoryRequirements* info,
                      VkMemoryRequirements2* requirements) {
  const Device& device = device_of(handle);
  Scratch scratch;
  const VkBufferCreateInfo buffer = edited(device, *info->pCreateInfo, scratch);
  const VkDeviceBufferMemoryRequirements real = {info->sType, info->pNext, &buffer};
  (device.next.*next_query)(handle, &real, requirements);
}

void fill_buffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size,
                 uint32_t word) {
  const Device& device = device_of(commands);
  const VkDeviceSize asked = ranges::asked_size(device, buffer, offset, size);
  // The rest of a buffer is filled only as far as whole words go.
  const VkDeviceSize filled = asked == size ? size : asked - asked % sizeof word;
  if (filled != 0) {
    device.next.vkCmdFillBuffer(commands, buffer, offset, filled, word);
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

VkResult create_view(VkDevice handle, const VkBufferViewCreateInfo* info,
                     const VkAllocationCallbacks* allocator, VkBufferView* view) {
  const Device& device = device_of(handle);
  VkBufferViewCreateInfo real = *info;
  const VkDeviceSize asked = ranges::asked_size(device, info->buffer, info->offset, info->range);
  const auto* run = std::ranges::lower_bound(format_runs, info->format, {}, &FormatRun::last);
  if (asked != info->range && run != format_runs.end() && asked >= run->texel_size) {
    real.range = asked - asked % run->texel_size;
  }
  return device.next.vkCreateBufferView(handle, &real, allocator, view);
}

}  // namespace

std::span<const Hook> buffer_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkCreateBuffer, create_buffer, edits_buffers),
      DOWNSHIFT_HOOK(vkGetDeviceBufferMemoryRequirements,
                     get_requirements<&DeviceDispatch::vkGetDeviceBufferMemoryRequirements>,
                     edits_buffers),
      DOWNSHIFT_HOOK(vkGetDeviceBufferMemoryRequirementsKHR,
                     get_requirements<&DeviceDispatch::vkGetDeviceBufferMemoryRequirementsKHR>,
                     edits_buffers),
      DOWNSHIFT_HOOK(vkDestroyBuffer, destroy_buffer, ranges::is_padding),
      DOWNSHIFT_HOOK(vkCmdFillBuffer, fill_buffer, ranges::is_padding),
      DOWNSHIFT_HOOK(vkCreateBufferView, create_view, ranges::is_padding),
  };
  return hooks;
}

}  // namespace downshift::layer
