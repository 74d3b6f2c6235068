#include "samples/runtime/secondary.h"

namespace downshift::runtime {

SecondaryCommands::SecondaryCommands(const Device& device) {
  const VkCommandPoolCreateInfo pool_info{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                          .queueFamilyIndex = device.queue_family()};
  pool_ = create(device.handle(), pool_info, vkCreateCommandPool, vkDestroyCommandPool,
                 "create a command pool");
  const VkCommandBufferAllocateInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = pool_.get(),
                                         .level = VK_COMMAND_BUFFER_LEVEL_SECONDARY,
                                         .commandBufferCount = 1};
  check(vkAllocateCommandBuffers(device.handle(), &info, &handle_), "allocate a command buffer");
}

VkCommandBuffer SecondaryCommands::begin(VkRenderPass render_pass) const {
  const VkCommandBufferInheritanceRenderingInfo rendering{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const VkCommandBufferInheritanceInfo inherited{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
      .pNext = render_pass ? nullptr : &rendering,
      .renderPass = render_pass};
  const VkCommandBufferBeginInfo info{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT,
                                      .pInheritanceInfo = &inherited};
  check(vkBeginCommandBuffer(handle_, &info), "begin a command buffer");
  return handle_;
}

void SecondaryCommands::end() const {
  check(vkEndCommandBuffer(handle_), "end a command buffer");
}

}  // namespace downshift::runtime
