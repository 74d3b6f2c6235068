// Pads the ranges in each command that writes a descriptor.

#include "layer/core/scratch.h"
#include "layer/ranges/padding.h"

namespace downshift::layer::ranges {
namespace {

const VkWriteDescriptorSet* padded(const Device& device, const VkWriteDescriptorSet* writes,
                                   uint32_t count, Scratch& scratch) {
  const auto copies = scratch.copy(writes, count);
  for (VkWriteDescriptorSet& write : copies) {
    if (takes_buffer_info(write.descriptorType)) {
      const auto buffers = scratch.copy(write.pBufferInfo, write.descriptorCount);
      for (VkDescriptorBufferInfo& buffer : buffers) {
        pad(device, write.descriptorType, buffer);
      }
      write.pBufferInfo = buffers.data();
    }
  }
  return copies.data();
}

void update_sets(Device& device, PFN_vkUpdateDescriptorSets next, VkDevice handle,
                 uint32_t write_count, const VkWriteDescriptorSet* writes, uint32_t copy_count,
                 const VkCopyDescriptorSet* copies) {
  Scratch scratch;
  next(handle, write_count, padded(device, writes, write_count, scratch), copy_count, copies);
}

void push_set(Device& device, PFN_vkCmdPushDescriptorSet next, VkCommandBuffer commands,
              VkPipelineBindPoint bind_point, VkPipelineLayout layout, uint32_t set, uint32_t count,
              const VkWriteDescriptorSet* writes) {
  Scratch scratch;
  next(commands, bind_point, layout, set, count, padded(device, writes, count, scratch));
}

void push_set2(Device& device, PFN_vkCmdPushDescriptorSet2 next, VkCommandBuffer commands,
               const VkPushDescriptorSetInfo* info) {
  Scratch scratch;
  VkPushDescriptorSetInfo edited = *info;
  edited.pDescriptorWrites =
      padded(device, info->pDescriptorWrites, info->descriptorWriteCount, scratch);
  next(commands, &edited);
}

// An address names no buffer to ask, so this trusts that the one it is in has been given room.
VkDeviceSize padded_at_address(const Device& device, VkDescriptorType type, VkDeviceSize range) {
  return range != VK_WHOLE_SIZE ? bound_range(device, type, range) : range;
}

void get_descriptor(Device& device, PFN_vkGetDescriptorEXT next, VkDevice handle,
                    const VkDescriptorGetInfoEXT* info, size_t size, void* descriptor) {
  VkDescriptorGetInfoEXT edited = *info;
  VkDescriptorAddressInfoEXT buffer{};
  const VkDescriptorAddressInfoEXT*& given = info->type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                                 ? edited.data.pUniformBuffer
                                                 : edited.data.pStorageBuffer;
  if (takes_buffer_info(info->type) && given) {
    buffer = *given;
    buffer.range = padded_at_address(device, info->type, buffer.range);
    given = &buffer;
  }
  next(handle, &edited, size, descriptor);
}

#ifdef VK_EXT_descriptor_heap
VkResult write_heap_descriptors(Device& device, PFN_vkWriteResourceDescriptorsEXT next,
                                VkDevice handle, uint32_t count,
                                const VkResourceDescriptorInfoEXT* resources,
                                const VkHostAddressRangeEXT* descriptors) {
  Scratch scratch;
  const auto copies = scratch.copy(resources, count);
  for (VkResourceDescriptorInfoEXT& resource : copies) {
    if (takes_buffer_info(resource.type) && resource.data.pAddressRange) {
      auto& range = scratch.keep(*resource.data.pAddressRange);
      range.size = padded_at_address(device, resource.type, range.size);
      resource.data.pAddressRange = &range;
    }
  }
  return next(handle, count, copies.data(), descriptors);
}
#endif

}  // namespace

std::span<const Hook> descriptor_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkUpdateDescriptorSets, update_sets, is_padding),
      DOWNSHIFT_HOOK(vkCmdPushDescriptorSet, push_set, is_padding),
      DOWNSHIFT_HOOK(vkCmdPushDescriptorSetKHR, push_set, is_padding),
      DOWNSHIFT_HOOK(vkCmdPushDescriptorSet2, push_set2, is_padding),
      DOWNSHIFT_HOOK(vkCmdPushDescriptorSet2KHR, push_set2, is_padding),
      DOWNSHIFT_HOOK(vkGetDescriptorEXT, get_descriptor, is_padding),
#ifdef VK_EXT_descriptor_heap
      DOWNSHIFT_HOOK(vkWriteResourceDescriptorsEXT, write_heap_descriptors, is_padding),
#endif
  };
  return hooks;
}

}  // namespace downshift::layer::ranges
