#pragma once

#include "tests/support/gpu.h"

// Storage images and the descriptors around them, for which the runtime has no classes.
namespace downshift::test {

// Two texels with these bytes, as an image in the general layout and as a texel buffer.
class Texels {
 public:
  Texels(const runtime::Device& device, VkFormat format, const Words& contents);

  VkDescriptorImageInfo image() const {
    return {VK_NULL_HANDLE, view_.get(), VK_IMAGE_LAYOUT_GENERAL};
  }
  runtime::Owned<VkBufferView> make_buffer_view() const;

 private:
  const runtime::Device& device_;
  VkFormat format_;
  runtime::Buffer buffer_;
  runtime::Owned<VkDeviceMemory> memory_;
  runtime::Owned<VkImage> image_;
  runtime::Owned<VkImageView> view_;
};

struct SetDescription {
  std::vector<VkDescriptorSetLayoutBinding> bindings;  // Binding 0, the output, is added.
  VkDescriptorSetLayoutCreateFlags flags = 0;
  VkDescriptorBindingFlags last_binding_flags = 0;
};

// A compute shader with one set, which writes words at binding 0.
class ImageKernel {
 public:
  ImageKernel(const runtime::Device& device, const std::string& source, SetDescription set,
              runtime::SpirvVersion version = runtime::SpirvVersion::v1_5);

  VkDescriptorSetLayout set_layout() const { return set_layout_.get(); }
  VkPipelineLayout layout() const { return layout_.get(); }
  VkDescriptorPool pool() const { return pool_.get(); }

  // From a pool that has room for exactly two. The output is already written.
  VkDescriptorSet allocate_set() const;
  VkWriteDescriptorSet output_write(VkDescriptorSet set) const;

  // `record` binds the descriptors and dispatches.
  Words run(size_t words, const runtime::Commands& record) const;
  Words run(size_t words, VkDescriptorSet set) const;

 private:
  const runtime::Device& device_;
  runtime::Buffer output_;
  VkDescriptorBufferInfo output_range_;
  runtime::Owned<VkDescriptorSetLayout> set_layout_;
  runtime::Owned<VkPipelineLayout> layout_;
  runtime::Owned<VkDescriptorPool> pool_;
  runtime::Owned<VkPipeline> pipeline_;
};

VkDescriptorSetLayoutBinding storage_images(uint32_t binding, uint32_t count = 1);
VkWriteDescriptorSet image_write(VkDescriptorSet set, uint32_t binding, uint32_t element,
                                 std::span<const VkDescriptorImageInfo> images);

// Drops what validation says about the declarations that a lowered read does not go through.
void excuse_other_formats(Gpu& gpu);

}  // namespace downshift::test
