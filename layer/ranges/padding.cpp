#include "layer/ranges/padding.h"

#include "passes/types/padded_range.h"

namespace downshift::layer::ranges {
namespace {

using plan::find_in_chain;

constexpr VkDeviceSize word_size = 4;

VkDeviceSize rounded_down(VkDeviceSize size) {
  return size / word_size * word_size;
}

VkDeviceSize rounded_up(VkDeviceSize size) {
  return rounded_down(size + word_size - 1);
}

using plan::Flag;
const Flag robust_access = DOWNSHIFT_FLAG(Features2, features.robustBufferAccess);

bool is_storage(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER ||
         type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

}  // namespace

bool is_needed_for(const plan::Plan& plan, const VkDeviceCreateInfo& info) {
  const FeatureSet native = plan.lowering.target.features;
  const bool has_bytes = enables(info, plan::facts::storage_buffer_8bit);
  const bool has_shorts = enables(info, plan::facts::storage_buffer_16bit);
  return enables(info, robust_access.fact) &&
         ((has_bytes && !native.contains(Feature::storage8)) ||
          (has_shorts && !native.contains(Feature::storage16)));
}

VkDeviceSize real_size(const VkBufferCreateInfo& info) {
  // The memory of these has a size that is not ours to choose.
  const bool is_fixed = (info.flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT) != 0 ||
                        find_in_chain<VkExternalMemoryBufferCreateInfo>(info.pNext) != nullptr;
  if (is_fixed) {
    return info.size;
  }
  const auto* chained = find_in_chain<VkBufferUsageFlags2CreateInfo>(info.pNext);
  const VkBufferUsageFlags2 usage = chained ? chained->usage : info.usage;
  if ((usage & VK_BUFFER_USAGE_STORAGE_BUFFER_BIT) != 0) {
    return rounded_up(info.size) + passes::types::most_range_padding;
  }
  return (usage & VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT) != 0 ? rounded_up(info.size) : info.size;
}

VkDeviceSize asked_size(const Device& device, VkBuffer buffer, VkDeviceSize offset,
                        VkDeviceSize size) {
  const BufferSize* known = size == VK_WHOLE_SIZE ? device.padding->buffers.find(buffer) : nullptr;
  return known ? known->asked - offset : size;
}

bool takes_buffer_info(VkDescriptorType type) {
  return is_storage(type) || type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER ||
         type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
}

VkDeviceSize bound_range(VkDescriptorType type, VkDeviceSize asked) {
  // Only storage buffers are measured.
  return is_storage(type) ? passes::types::padded_range(asked) : rounded_up(asked);
}

void pad(const Device& device, VkDescriptorType type, VkDescriptorBufferInfo& info) {
  const BufferSize* buffer = device.padding->buffers.find(info.buffer);
  if (!buffer) {
    return;
  }
  const VkDeviceSize asked = asked_size(device, info.buffer, info.offset, info.range);
  const VkDeviceSize room = buffer->real - info.offset;
  info.range = bound_range(type, asked);
  if (info.range > room) {
    info.range = room < word_size ? room : rounded_down(room);
  }
}

}  // namespace downshift::layer::ranges
