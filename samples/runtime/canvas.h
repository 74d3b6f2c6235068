#pragma once

#include <array>
#include <vector>

#include "samples/runtime/device.h"

namespace downshift::runtime {

using Pixel = std::array<uint32_t, 4>;

// An offscreen image whose pixels are what a fragment shader writes to a uvec4 at location 0.
class Canvas {
 public:
  Canvas(const Device& device, VkExtent2D extent);

  VkExtent2D extent() const { return extent_; }
  VkRenderPass render_pass() const { return render_pass_.get(); }

  // Clears to zero, records `draws` inside a render pass, and returns the pixels row by row.
  std::vector<Pixel> render(const Commands& draws,
                            VkSubpassContents contents = VK_SUBPASS_CONTENTS_INLINE) const;

 private:
  const Device* device_;
  VkExtent2D extent_;
  Owned<VkRenderPass> render_pass_;
  Owned<VkDeviceMemory> memory_;
  Owned<VkImage> image_;
  Owned<VkImageView> view_;
  Owned<VkFramebuffer> framebuffer_;
};

}  // namespace downshift::runtime
