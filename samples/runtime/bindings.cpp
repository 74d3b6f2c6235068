#include "samples/runtime/bindings.h"

namespace downshift::runtime {
namespace {

Owned<VkBufferView> create_view(VkDevice device, const VkDescriptorBufferInfo& range) {
  const VkBufferViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                    .buffer = range.buffer,
                                    .format = VK_FORMAT_R32_UINT,
                                    .offset = range.offset,
                                    .range = range.range};
  return create(device, info, vkCreateBufferView, vkDestroyBufferView, "create a buffer view");
}

}  // namespace

Bindings::Bindings(const Device& device, const Resources& resources)
    : push_constants_(resources.push_constants) {
  create_layouts(device.handle(), resources.buffers);
  create_set(device.handle(), resources.buffers);
}

void Bindings::bind(VkCommandBuffer commands, VkPipelineBindPoint bind_point) const {
  vkCmdBindDescriptorSets(commands, bind_point, layout(), 0, 1, &set_, 0, nullptr);
  if (!push_constants_.empty()) {
    vkCmdPushConstants(commands, layout(), VK_SHADER_STAGE_ALL, 0, count_of(push_constants_),
                       push_constants_.data());
  }
}

void Bindings::create_layouts(VkDevice device, const std::vector<BoundBuffer>& buffers) {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  bindings.reserve(buffers.size());
  for (const BoundBuffer& buffer : buffers) {
    if (buffer.extends_array) {
      ++bindings.back().descriptorCount;
    } else {
      bindings.push_back({count_of(bindings), buffer.type, 1, VK_SHADER_STAGE_ALL});
    }
  }
  const VkDescriptorSetLayoutCreateInfo set_info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = count_of(bindings),
      .pBindings = bindings.data()};
  set_layout_ = create(device, set_info, vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                       "create a descriptor set layout");

  VkDescriptorSetLayout set_layout = set_layout_.get();
  const VkPushConstantRange push_range{VK_SHADER_STAGE_ALL, 0, count_of(push_constants_)};
  const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                        .setLayoutCount = 1,
                                        .pSetLayouts = &set_layout,
                                        .pushConstantRangeCount = push_constants_.empty() ? 0U : 1U,
                                        .pPushConstantRanges = &push_range};
  layout_ = create(device, info, vkCreatePipelineLayout, vkDestroyPipelineLayout,
                   "create a pipeline layout");
}

void Bindings::create_set(VkDevice device, const std::vector<BoundBuffer>& buffers) {
  std::vector<VkDescriptorPoolSize> sizes;
  sizes.reserve(buffers.size());
  for (const BoundBuffer& buffer : buffers) {
    sizes.push_back({buffer.type, 1});
  }
  const VkDescriptorPoolCreateInfo pool_info{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = 1,
                                             .poolSizeCount = count_of(sizes),
                                             .pPoolSizes = sizes.data()};
  pool_ = create(device, pool_info, vkCreateDescriptorPool, vkDestroyDescriptorPool,
                 "create a descriptor pool");

  VkDescriptorSetLayout set_layout = set_layout_.get();
  const VkDescriptorSetAllocateInfo allocation{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
      .descriptorPool = pool_.get(),
      .descriptorSetCount = 1,
      .pSetLayouts = &set_layout};
  check(vkAllocateDescriptorSets(device, &allocation, &set_), "allocate a descriptor set");

  uint32_t bindings = 0;
  uint32_t element = 0;
  for (const BoundBuffer& buffer : buffers) {
    bindings += buffer.extends_array ? 0 : 1;
    element = buffer.extends_array ? element + 1 : 0;
    VkBufferView view = VK_NULL_HANDLE;
    if (buffer.type == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER) {
      view = views_.emplace_back(create_view(device, buffer.range)).get();
    }
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = set_,
                                     .dstBinding = bindings - 1,
                                     .dstArrayElement = element,
                                     .descriptorCount = 1,
                                     .descriptorType = buffer.type,
                                     .pBufferInfo = &buffer.range,
                                     .pTexelBufferView = &view};
    vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
  }
}

}  // namespace downshift::runtime
