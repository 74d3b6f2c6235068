#pragma once

#include "samples/runtime/device.h"

namespace downshift::runtime {

// A secondary command buffer with a pool of its own, for draws. It can be recorded again and again.
class SecondaryCommands {
 public:
  explicit SecondaryCommands(const Device& device);

  VkCommandBuffer handle() const { return handle_; }

  // Without a render pass, it continues dynamic rendering that has no attachments.
  VkCommandBuffer begin(VkRenderPass render_pass = VK_NULL_HANDLE) const;
  void end() const;

 private:
  Owned<VkCommandPool> pool_;
  VkCommandBuffer handle_ = VK_NULL_HANDLE;
};

}  // namespace downshift::runtime
