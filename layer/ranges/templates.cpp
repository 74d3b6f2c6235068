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
  const TemplateEntries* entries = device.padding->templates.find(which);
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

VkResult create(Device& device, PFN_vkCreateDescriptorUpdateTemplate next, VkDevice handle,
                const VkDescriptorUpdateTemplateCreateInfo* info,
                const VkAllocationCallbacks* allocator, VkDescriptorUpdateTemplate* made) {
  const std::span given(info->pDescriptorUpdateEntries, info->descriptorUpdateEntryCount);
  TemplateEntries entries(given.begin(), given.end());
  size_t offset = 0;
  for (Entry& entry : entries) {
    entry.offset = std::exchange(offset, offset + packed_size(entry));
    entry.stride = element_size(entry.descriptorType);
  }
  VkDescriptorUpdateTemplateCreateInfo edited = *info;
  edited.pDescriptorUpdateEntries = entries.data();
  const VkResult result = next(handle, &edited, allocator, made);
  if (result == VK_SUCCESS) {
    const UndoOnThrow undo([&] {
      either(device.next.vkDestroyDescriptorUpdateTemplateKHR,
             device.next.vkDestroyDescriptorUpdateTemplate)(handle, *made, allocator);
    });
    device.padding->templates.insert(
        *made, std::make_unique<const TemplateEntries>(given.begin(), given.end()));
  }
  return result;
}

void destroy(Device& device, PFN_vkDestroyDescriptorUpdateTemplate next, VkDevice handle,
             VkDescriptorUpdateTemplate which, const VkAllocationCallbacks* allocator) {
  device.padding->templates.take(which);
  next(handle, which, allocator);
}

void update(Device& device, PFN_vkUpdateDescriptorSetWithTemplate next, VkDevice handle,
            VkDescriptorSet set, VkDescriptorUpdateTemplate which, const void* data) {
  std::vector<std::byte> copy;
  next(handle, set, which, packed(device, which, data, copy));
}

void push(Device& device, PFN_vkCmdPushDescriptorSetWithTemplate next, VkCommandBuffer commands,
          VkDescriptorUpdateTemplate which, VkPipelineLayout layout, uint32_t set,
          const void* data) {
  std::vector<std::byte> copy;
  next(commands, which, layout, set, packed(device, which, data, copy));
}

void push2(Device& device, PFN_vkCmdPushDescriptorSetWithTemplate2 next, VkCommandBuffer commands,
           const VkPushDescriptorSetWithTemplateInfo* info) {
  std::vector<std::byte> copy;
  VkPushDescriptorSetWithTemplateInfo edited = *info;
  edited.pData = packed(device, info->descriptorUpdateTemplate, info->pData, copy);
  next(commands, &edited);
}

}  // namespace

std::span<const Hook> template_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkCreateDescriptorUpdateTemplate, create, is_padding),
      DOWNSHIFT_HOOK(vkCreateDescriptorUpdateTemplateKHR, create, is_padding),
      DOWNSHIFT_HOOK(vkDestroyDescriptorUpdateTemplate, destroy, is_padding),
      DOWNSHIFT_HOOK(vkDestroyDescriptorUpdateTemplateKHR, destroy, is_padding),
      DOWNSHIFT_HOOK(vkUpdateDescriptorSetWithTemplate, update, is_padding),
      DOWNSHIFT_HOOK(vkUpdateDescriptorSetWithTemplateKHR, update, is_padding),
      DOWNSHIFT_HOOK(vkCmdPushDescriptorSetWithTemplate, push, is_padding),
      DOWNSHIFT_HOOK(vkCmdPushDescriptorSetWithTemplateKHR, push, is_padding),
      DOWNSHIFT_HOOK(vkCmdPushDescriptorSetWithTemplate2, push2, is_padding),
      DOWNSHIFT_HOOK(vkCmdPushDescriptorSetWithTemplate2KHR, push2, is_padding),
  };
  return hooks;
}

}  // namespace downshift::layer::ranges
