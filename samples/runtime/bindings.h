#pragma once

#include <vector>

#include "samples/runtime/buffer.h"
#include "samples/runtime/shader.h"

namespace downshift::runtime {

struct BoundBuffer {
  BoundBuffer(const Buffer& buffer, VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER)
      : range{buffer.handle(), 0, VK_WHOLE_SIZE}, type(type) {}

  VkDescriptorBufferInfo range;
  VkDescriptorType type;       // A uniform texel buffer holds 32-bit unsigned integers.
  bool extends_array = false;  // It is the next element of the binding before, and not a new one.
};

// What shaders read and write. Every stage sees all of it.
struct Resources {
  std::vector<BoundBuffer> buffers;  // Set 0, by binding.
  Bytes push_constants;
};

// The pipeline layout and descriptor set for some resources.
class Bindings {
 public:
  Bindings(const Device& device, const Resources& resources);

  VkPipelineLayout layout() const { return layout_.get(); }
  VkDescriptorSetLayout set_layout() const { return set_layout_.get(); }
  VkDescriptorSet set() const { return set_; }
  void bind(VkCommandBuffer commands, VkPipelineBindPoint bind_point) const;

 private:
  void create_layouts(VkDevice device, const std::vector<BoundBuffer>& buffers);
  void create_set(VkDevice device, const std::vector<BoundBuffer>& buffers);

  Bytes push_constants_;
  Owned<VkDescriptorSetLayout> set_layout_;
  Owned<VkPipelineLayout> layout_;
  std::vector<Owned<VkBufferView>> views_;
  Owned<VkDescriptorPool> pool_;
  VkDescriptorSet set_ = VK_NULL_HANDLE;
};

}  // namespace downshift::runtime
