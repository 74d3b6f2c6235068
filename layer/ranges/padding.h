#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "layer/core/hook.h"

// Pads the ranges of descriptors as passes/types/padded_range.h says, and buffers to make room.
namespace downshift::layer::ranges {

struct BufferSize {
  VkDeviceSize asked;
  VkDeviceSize real;
};

// The entries of an update template as the application gave them.
using TemplateEntries = std::vector<VkDescriptorUpdateTemplateEntry>;

struct Padding {
  // If not, ranges are only rounded up to whole words, and that is what shaders measure.
  bool marks_true_size = true;
  // With maintenance4, a buffer may need no more memory than its size rounded up to its alignment.
  bool stays_within_alignment = false;
  std::atomic<bool> has_warned = false;
  SharedMap<VkBuffer, const BufferSize> buffers;
  SharedMap<VkDescriptorUpdateTemplate, const TemplateEntries> templates;
};

// Null unless the application enables emulated narrow storage on a driver that would drop, or
// not count, the last bytes of a range.
std::unique_ptr<Padding> padding_for(const plan::Plan& plan, const VkDeviceCreateInfo& info);

inline bool is_padding(const Device& device) {
  return device.padding != nullptr;
}

// The size to create a buffer with.
VkDeviceSize real_size(const Device& device, const VkBufferCreateInfo& info);

// `size`, with VK_WHOLE_SIZE taken up to where the application believes the buffer to end.
VkDeviceSize asked_size(const Device& device, VkBuffer buffer, VkDeviceSize offset,
                        VkDeviceSize size);

bool takes_buffer_info(VkDescriptorType type);

// The range to bind for a storage or uniform buffer that has room.
VkDeviceSize bound_range(const Device& device, VkDescriptorType type, VkDeviceSize asked);

void pad(const Device& device, VkDescriptorType type, VkDescriptorBufferInfo& info);

}  // namespace downshift::layer::ranges
