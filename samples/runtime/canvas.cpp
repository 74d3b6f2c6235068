#include "samples/runtime/canvas.h"

#include "samples/runtime/buffer.h"

namespace downshift::runtime {
namespace {

constexpr VkFormat pixel_format = VK_FORMAT_R32G32B32A32_UINT;

Owned<VkRenderPass> create_render_pass(VkDevice device) {
  const VkAttachmentDescription attachment{.format = pixel_format,
                                           .samples = VK_SAMPLE_COUNT_1_BIT,
                                           .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                           .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
                                           .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                           .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                           .finalLayout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL};
  const VkAttachmentReference color{0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
  const VkSubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &color};
  const VkSubpassDependency before_copy{
      .srcSubpass = 0,
      .dstSubpass = VK_SUBPASS_EXTERNAL,
      .srcStageMask = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
      .dstStageMask = VK_PIPELINE_STAGE_TRANSFER_BIT,
      .srcAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
      .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT};
  const VkRenderPassCreateInfo info{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                    .attachmentCount = 1,
                                    .pAttachments = &attachment,
                                    .subpassCount = 1,
                                    .pSubpasses = &subpass,
                                    .dependencyCount = 1,
                                    .pDependencies = &before_copy};
  return create(device, info, vkCreateRenderPass, vkDestroyRenderPass, "create a render pass");
}

}  // namespace

Canvas::Canvas(const Device& device, VkExtent2D extent)
    : device_(&device), extent_(extent), render_pass_(create_render_pass(device.handle())) {
  const VkImageCreateInfo image_info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = pixel_format,
      .extent = {extent.width, extent.height, 1},
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT};
  image_ = create(device.handle(), image_info, vkCreateImage, vkDestroyImage, "create an image");

  VkMemoryRequirements requirements{};
  vkGetImageMemoryRequirements(device.handle(), image_.get(), &requirements);
  memory_ = device.allocate(requirements, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
  check(vkBindImageMemory(device.handle(), image_.get(), memory_.get(), 0), "bind image memory");

  const VkImageViewCreateInfo view_info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .image = image_.get(),
      .viewType = VK_IMAGE_VIEW_TYPE_2D,
      .format = pixel_format,
      .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
  view_ = create(device.handle(), view_info, vkCreateImageView, vkDestroyImageView,
                 "create an image view");

  VkImageView view = view_.get();
  const VkFramebufferCreateInfo framebuffer_info{.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                                 .renderPass = render_pass(),
                                                 .attachmentCount = 1,
                                                 .pAttachments = &view,
                                                 .width = extent.width,
                                                 .height = extent.height,
                                                 .layers = 1};
  framebuffer_ = create(device.handle(), framebuffer_info, vkCreateFramebuffer,
                        vkDestroyFramebuffer, "create a framebuffer");
}

std::vector<Pixel> Canvas::render(const Commands& draws, VkSubpassContents contents) const {
  const Buffer pixels(*device_, sizeof(Pixel) * extent_.width * extent_.height);
  const VkClearValue zero{};
  const VkRenderPassBeginInfo begin{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                    .renderPass = render_pass(),
                                    .framebuffer = framebuffer_.get(),
                                    .renderArea = {.extent = extent_},
                                    .clearValueCount = 1,
                                    .pClearValues = &zero};
  const VkBufferImageCopy region{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                 .imageExtent = {extent_.width, extent_.height, 1}};
  device_->run([&](VkCommandBuffer commands) {
    vkCmdBeginRenderPass(commands, &begin, contents);
    draws(commands);
    vkCmdEndRenderPass(commands);
    vkCmdCopyImageToBuffer(commands, image_.get(), VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                           pixels.handle(), 1, &region);
  });
  return pixels.read<Pixel>();
}

}  // namespace downshift::runtime
