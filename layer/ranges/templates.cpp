// Pads the ranges in the data of update templates. That data may lie anywhere and is not ours to
// write, so the driver's template reads a packed copy.

#include <cstring>

#include "layer/ranges/padding.h"

namespace downshift::layer::ranges {
namespace {

using Entry = VkDescriptorUpdateTemplateEntry;

size_t element_size(VkDescriptorType type) {
  switch (type) {
    case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK:
      return 1;
    case VK_DESCRIPTOR_TYPE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
    case VK_DESCRIPTOR_TYPE_SAMPLE_WEIGHT_IMAGE_QCOM:
    case VK_DESCRIPTOR_TYPE_BLOCK_MATCH_IMAGE_QCOM:
      return sizeof(VkDescriptorImageInfo);
    default:  // The rest are one handle.
      return takes_buffer_info(type) ? sizeof(VkDescriptorBufferInfo) : sizeof(VkBufferView);
  }
}

size_t packed_size(const Entry& entry) {
  constexpr size_t alignment = alignof(VkDescriptorBufferInfo);
  const size_t size = entry.descriptorCount * element_size(entry.descriptorType);
  return (size + alignment - 1) / alignment * alignment;
}

const void* packed(const Device& device, VkDescriptorUpdateTemplate which, const void* data,
                   std::vector<std::byte>& copy) {
  const TemplateEntries* entries =
      is_padding(device) ? device.padding->templates.find(which) : nullptr;
  if (!entries) {
    return data;
  }
  for (const Entry& entry : *entries) {
    const size_t size = element_size(entry.descriptorType);
    const size_t stride = size == 1 ? 1 : entry.stride;
    const size_t start = copy.size();
    copy.resize(start + packed_size(entry));
    for (size_t i = 0; i < entry.descriptorCount; ++i) {
      std::byte* element = &copy[start + i * size];
      std::memcpy(element, static_cast<const std::byte*>(data) + entry.offset + i * stride, size);
      if (takes_buffer_info(entry.descriptorType)) {
        pad(device, entry.descriptorType, *reinterpret_cast<VkDescriptorBufferInfo*>(element));
      }
    }
  }
  return copy.data();
}

template <auto next, auto next_destroy>
VkResult create(VkDevice handle, const VkDescriptorUpdateTemplateCreateInfo* info,
                const VkAllocationCallbacks* allocator, VkDescriptorUpdateTemplate* made) {
  const Device& device = device_of(handle);
  if (!is_padding(device)) {
    return (device.next.*next)(handle, info, allocator, made);
  }
  const std::span given(info->pDescriptorUpdateEntries, info->descriptorUpdateEntryCount);
  TemplateEntries entries(given.begin(), given.end());
  size_t offset = 0;
  for (Entry& entry : entries) {
    entry.offset = std::exchange(offset, offset + packed_size(entry));
    entry.stride = element_size(entry.descriptorType);
  }
  VkDescriptorUpdateTemplateCreateInfo edited = *info;
  edited.pDescriptorUpdateEntries = entries.data();
  const VkResult result = (device.next.*next)(handle, &edited, allocator, made);
  if (result == VK_SUCCESS) {
    const UndoOnThrow undo([&] { (device.next.*next_destroy)(handle, *made, allocator); });
    device.padding->templates.insert(
        *made, std::make_unique<const TemplateEntries>(given.begin(), given.end()));
  }
  return result;
}

template <auto next>
void destroy(VkDevice handle, VkDescriptorUpdateTemplate which,
             const VkAllocationCallbacks* allocator) {
  const Device& device = device_of(handle);
  if (is_padding(device)) {
    device.padding->templates.take(which);
  }
  (device.next.*next)(handle, which, allocator);
}

template <auto next>
void update(VkDevice handle, VkDescriptorSet set, VkDescriptorUpdateTemplate which,
            const void* data) {
  const Device& device = device_of(handle);
  std::vector<std::byte> copy;
  (device.next.*next)(handle, set, which, packed(device, which, data, copy));
}

template <auto next>
void push(VkCommandBuffer commands, VkDescriptorUpdateTemplate which, VkPipelineLayout layout,
          uint32_t set, const void* data) {
  const Device& device = device_of(commands);
  std::vector<std::byte> copy;
  (device.next.*next)(commands, which, layout, set, packed(device, which, data, copy));
}

template <auto next>
void push2(VkCommandBuffer commands, const VkPushDescriptorSetWithTemplateInfo* info) {
  const Device& device = device_of(commands);
  std::vector<std::byte> copy;
  VkPushDescriptorSetWithTemplateInfo edited = *info;
  edited.pData = packed(device, info->descriptorUpdateTemplate, info->pData, copy);
  (device.next.*next)(commands, &edited);
}

constexpr auto create_core = create<&DeviceDispatch::vkCreateDescriptorUpdateTemplate,
                                    &DeviceDispatch::vkDestroyDescriptorUpdateTemplate>;
constexpr auto create_khr = create<&DeviceDispatch::vkCreateDescriptorUpdateTemplateKHR,
                                   &DeviceDispatch::vkDestroyDescriptorUpdateTemplateKHR>;

}  // namespace

std::span<const Hook> template_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkCreateDescriptorUpdateTemplate, create_core, is_padding),
      DOWNSHIFT_HOOK(vkCreateDescriptorUpdateTemplateKHR, create_khr, is_padding),
      DOWNSHIFT_PADDING_HOOK(vkDestroyDescriptorUpdateTemplate, destroy),
      DOWNSHIFT_PADDING_HOOK(vkDestroyDescriptorUpdateTemplateKHR, destroy),
      DOWNSHIFT_PADDING_HOOK(vkUpdateDescriptorSetWithTemplate, update),
      DOWNSHIFT_PADDING_HOOK(vkUpdateDescriptorSetWithTemplateKHR, update),
      DOWNSHIFT_PADDING_HOOK(vkCmdPushDescriptorSetWithTemplate, push),
      DOWNSHIFT_PADDING_HOOK(vkCmdPushDescriptorSetWithTemplateKHR, push),
      DOWNSHIFT_PADDING_HOOK(vkCmdPushDescriptorSetWithTemplate2, push2),
      DOWNSHIFT_PADDING_HOOK(vkCmdPushDescriptorSetWithTemplate2KHR, push2),
  };
  return hooks;
}

}  // namespace downshift::layer::ranges
