#include "layer/ranges/padding.h"

#include <algorithm>

#include "passes/types/padded_range.h"
#include "plan/target.h"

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

constexpr plan::Fact robust_access = DOWNSHIFT_FACT(Features2, features.robustBufferAccess);
constexpr plan::Fact robust_access2 = DOWNSHIFT_FACT(Robustness2FeaturesEXT, robustBufferAccess2);
constexpr plan::Fact maintenance4 = DOWNSHIFT_FACT(Vulkan13Features, maintenance4);

bool is_storage(VkDescriptorType type) {
  return type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER ||
         type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

VkDeviceSize size_with_room(const VkBufferCreateInfo& info, const Padding& padding) {
  const auto* chained = find_in_chain<VkBufferUsageFlags2CreateInfo>(info.pNext);
  const VkBufferUsageFlags2 usage = chained ? chained->usage : info.usage;
  if ((usage & VK_BUFFER_USAGE_STORAGE_BUFFER_BIT) != 0) {
    return rounded_up(info.size) +
           (padding.marks_true_size ? passes::types::most_range_padding : 0);
  }
  return (usage & VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT) != 0 ? rounded_up(info.size) : info.size;
}

VkDeviceSize aligned_size(const Device& device, const VkBufferCreateInfo& info) {
  const VkDeviceBufferMemoryRequirements question = {
      VK_STRUCTURE_TYPE_DEVICE_BUFFER_MEMORY_REQUIREMENTS, nullptr, &info};
  VkMemoryRequirements2 answer = {VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
  either(device.next.vkGetDeviceBufferMemoryRequirementsKHR,
         device.next.vkGetDeviceBufferMemoryRequirements)(device.next.handle, &question, &answer);
  const VkDeviceSize alignment = answer.memoryRequirements.alignment;
  return (info.size + alignment - 1) / alignment * alignment;
}

void warn_of_rounding(const Device& device, VkDeviceSize asked, VkDeviceSize bound) {
  if (!device.padding->has_warned.exchange(true)) {
    device.instance.log.write(plan::LogLevel::warning,
                              "a buffer range of " + std::to_string(asked) + " bytes is bound as " +
                                  std::to_string(bound) +
                                  ", and length() counts that many, because narrow storage is "
                                  "emulated. Make such ranges a multiple of 4 bytes");
  }
}

}  // namespace

std::unique_ptr<Padding> padding_for(const plan::Plan& plan, const VkDeviceCreateInfo& info) {
  const FeatureSet native = plan.lowering.target.features;
  const bool has_bytes = enables(info, plan::facts::storage_buffer_8bit);
  const bool has_shorts = enables(info, plan::facts::storage_buffer_16bit);
  const bool emulates = (has_bytes && !native.contains(Feature::storage8)) ||
                        (has_shorts && !native.contains(Feature::storage16));
  const bool counts_bytes = plan.lowering.target.counts_empty_structs;
  if (!emulates ||
      (counts_bytes && !plan::drops_partial_words(plan.driver, enables(info, robust_access)))) {
    return nullptr;
  }
  // The mark lies beyond the bounds that robustness2 promises, where only a native narrow access
  // could reach it.
  const bool has_native_narrow_access = (has_bytes && native.contains(Feature::storage8)) ||
                                        (has_shorts && native.contains(Feature::storage16));
  auto padding = std::make_unique<Padding>();
  padding->marks_true_size =
      counts_bytes && (!has_native_narrow_access || !enables(info, robust_access2));
  padding->stays_within_alignment = enables(info, maintenance4);
  return padding;
}

VkDeviceSize real_size(const Device& device, const VkBufferCreateInfo& info) {
  // The memory of these has a size that is not ours to choose.
  const bool is_fixed = (info.flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT) != 0 ||
                        find_in_chain<VkExternalMemoryBufferCreateInfo>(info.pNext) != nullptr;
  if (is_fixed) {
    return info.size;
  }
  const VkDeviceSize wanted = size_with_room(info, *device.padding);
  return wanted != info.size && device.padding->stays_within_alignment
             ? std::min(wanted, aligned_size(device, info))
             : wanted;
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

VkDeviceSize bound_range(const Device& device, VkDescriptorType type, VkDeviceSize asked) {
  // Only storage buffers are measured.
  if (!is_storage(type) || asked == rounded_up(asked)) {
    return rounded_up(asked);
  }
  if (device.padding->marks_true_size) {
    return passes::types::padded_range(asked);
  }
  warn_of_rounding(device, asked, rounded_up(asked));
  return rounded_up(asked);
}

void pad(const Device& device, VkDescriptorType type, VkDescriptorBufferInfo& info) {
  const BufferSize* buffer = device.padding->buffers.find(info.buffer);
  if (!buffer) {
    return;
  }
  const VkDeviceSize asked = asked_size(device, info.buffer, info.offset, info.range);
  const VkDeviceSize room = buffer->real - info.offset;
  info.range = bound_range(device, type, asked);
  if (info.range > room) {
    info.range = room < word_size ? room : rounded_down(room);
    warn_of_rounding(device, asked, info.range);
  }
}

}  // namespace downshift::layer::ranges
