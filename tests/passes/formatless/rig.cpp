#include "tests/passes/formatless/rig.h"

#include <gmock/gmock.h>

namespace downshift::test {

using runtime::count_of;
using runtime::create;

Texels::Texels(const runtime::Device& device, VkFormat format, const Words& contents)
    : device_(device),
      format_(format),
      buffer_(device, contents,
              VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT) {
  const VkImageCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = format,
      .extent = {2, 1, 1},
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = VK_IMAGE_USAGE_STORAGE_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
  image_ = create(device.handle(), info, vkCreateImage, vkDestroyImage, "create an image");
  VkMemoryRequirements requirements{};
  vkGetImageMemoryRequirements(device.handle(), image_.get(), &requirements);
  memory_ = device.allocate(requirements, 0);
  runtime::check(vkBindImageMemory(device.handle(), image_.get(), memory_.get(), 0),
                 "bind an image");

  constexpr VkImageSubresourceRange whole = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
  const VkImageViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                   .image = image_.get(),
                                   .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                   .format = format,
                                   .subresourceRange = whole};
  view_ = create(device.handle(), view, vkCreateImageView, vkDestroyImageView, "create a view");

  device.run([&](VkCommandBuffer commands) {
    const VkImageMemoryBarrier to_general{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                          .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                          .image = image_.get(),
                                          .subresourceRange = whole};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0, nullptr, 1, &to_general);
    const VkBufferImageCopy region{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                   .imageExtent = info.extent};
    vkCmdCopyBufferToImage(commands, buffer_.handle(), image_.get(), VK_IMAGE_LAYOUT_GENERAL, 1,
                           &region);
  });
}

runtime::Owned<VkBufferView> Texels::make_buffer_view() const {
  const VkBufferViewCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                    .buffer = buffer_.handle(),
                                    .format = format_,
                                    .range = VK_WHOLE_SIZE};
  return create(device_.handle(), info, vkCreateBufferView, vkDestroyBufferView, "create a view");
}

ImageKernel::ImageKernel(const runtime::Device& device, const std::string& source,
                         SetDescription set, runtime::SpirvVersion version)
    : device_(device),
      output_(device, Words(64)),
      output_range_{output_.handle(), 0, VK_WHOLE_SIZE} {
  set.bindings.insert(set.bindings.begin(),
                      {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT});
  std::vector<VkDescriptorBindingFlags> each(set.bindings.size());
  each.back() = set.last_binding_flags;
  const VkDescriptorSetLayoutBindingFlagsCreateInfo flags{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, nullptr, count_of(each),
      each.data()};
  const VkDescriptorSetLayoutCreateInfo set_info{
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, &flags, set.flags,
      count_of(set.bindings), set.bindings.data()};
  set_layout_ = create(device.handle(), set_info, vkCreateDescriptorSetLayout,
                       vkDestroyDescriptorSetLayout, "create a set layout");
  VkDescriptorSetLayout only_set = set_layout();
  const VkPipelineLayoutCreateInfo layout_info{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
      .setLayoutCount = 1,
      .pSetLayouts = &only_set};
  layout_ = create(device.handle(), layout_info, vkCreatePipelineLayout, vkDestroyPipelineLayout,
                   "create a pipeline layout");

  std::vector<VkDescriptorPoolSize> sizes;
  sizes.reserve(set.bindings.size());
  for (const VkDescriptorSetLayoutBinding& binding : set.bindings) {
    sizes.push_back({binding.descriptorType, 2 * binding.descriptorCount});
  }
  const VkDescriptorPoolCreateInfo pool_info{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             nullptr,
                                             VK_DESCRIPTOR_POOL_CREATE_FREE_DESCRIPTOR_SET_BIT |
                                                 VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT,
                                             2,
                                             count_of(sizes),
                                             sizes.data()};
  pool_ = create(device.handle(), pool_info, vkCreateDescriptorPool, vkDestroyDescriptorPool,
                 "create a pool");

  const runtime::Shader shader{runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 460
    #extension GL_EXT_shader_image_load_formatted : require
    #extension GL_EXT_nonuniform_qualifier : require
    layout(binding = 0) buffer O { uint o[]; };
    )" + source,
                                                     version)};
  const runtime::ShaderStage stage(device, shader, VK_SHADER_STAGE_COMPUTE_BIT);
  const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .stage = stage.info(),
                                         .layout = layout()};
  VkPipeline pipeline = VK_NULL_HANDLE;
  runtime::check(
      vkCreateComputePipelines(device.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
      "create a pipeline");
  pipeline_ = runtime::own(device.handle(), pipeline, vkDestroyPipeline);
}

VkDescriptorSet ImageKernel::allocate_set() const {
  VkDescriptorSetLayout only_set = set_layout();
  const VkDescriptorSetAllocateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                         pool(), 1, &only_set};
  VkDescriptorSet set = VK_NULL_HANDLE;
  runtime::check(vkAllocateDescriptorSets(device_.handle(), &info, &set), "allocate a set");
  const VkWriteDescriptorSet write = output_write(set);
  vkUpdateDescriptorSets(device_.handle(), 1, &write, 0, nullptr);
  return set;
}

VkWriteDescriptorSet ImageKernel::output_write(VkDescriptorSet set) const {
  return {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
          .dstSet = set,
          .descriptorCount = 1,
          .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
          .pBufferInfo = &output_range_};
}

Words ImageKernel::run(size_t words, const runtime::Commands& record) const {
  std::ranges::fill(output_.bytes(), std::byte{0});
  device_.run([&](VkCommandBuffer commands) {
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_.get());
    record(commands);
  });
  Words all = output_.read();
  all.resize(words);
  return all;
}

Words ImageKernel::run(size_t words, VkDescriptorSet set) const {
  return run(words, [&](VkCommandBuffer commands) {
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout(), 0, 1, &set, 0,
                            nullptr);
    vkCmdDispatch(commands, 1, 1, 1);
  });
}

VkDescriptorSetLayoutBinding storage_images(uint32_t binding, uint32_t count) {
  return {binding, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, count, VK_SHADER_STAGE_COMPUTE_BIT};
}

VkWriteDescriptorSet image_write(VkDescriptorSet set, uint32_t binding, uint32_t element,
                                 std::span<const VkDescriptorImageInfo> images) {
  return {
      VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, nullptr,      set, binding, element, count_of(images),
      VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,       images.data()};
}

void excuse_other_formats(Gpu& gpu) {
  EXPECT_THAT(gpu.take_messages(), testing::Each(testing::HasSubstr("that has a Format operand")));
}

}  // namespace downshift::test
