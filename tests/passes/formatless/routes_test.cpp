// The ways in which an image reaches a shader. All images hold the same bytes, so the value that is
// read tells which format was taken.

#include <gmock/gmock.h>

#include "tests/passes/formatless/rig.h"

namespace downshift::test {
namespace {

constexpr uint32_t as_r8 = 0x11;
constexpr uint32_t as_r16 = 0x2211;
constexpr uint32_t as_r32 = 0x44332211;

constexpr const char* reads_three_images = R"(
  layout(binding = 1) readonly uniform uimage2D single;
  layout(binding = 2) readonly uniform uimage2D pair[2];
  layout(local_size_x = 2) in;
  uint red(readonly uimage2D image) { return imageLoad(image, ivec2(0)).x; }
  void main() {
    const uint i = gl_LocalInvocationIndex;
    if (i == 0) o[0] += red(single);
    o[1 + i] += imageLoad(pair[nonuniformEXT(i)], ivec2(0)).x;
  })";

class FormatlessRoutes : public testing::Test {
 protected:
  void TearDown() override { excuse_other_formats(gpu); }

  ImageKernel kernel_with(VkDescriptorSetLayoutCreateFlags flags = 0,
                          VkDescriptorBindingFlags last_binding_flags = 0) const {
    return {gpu.device(),
            reads_three_images,
            {{storage_images(1), storage_images(2, 2)}, flags, last_binding_flags}};
  }

  void write(VkDescriptorSet set, uint32_t binding, uint32_t element,
             const std::vector<VkDescriptorImageInfo>& images) const {
    const VkWriteDescriptorSet one = image_write(set, binding, element, images);
    vkUpdateDescriptorSets(gpu.device().handle(), 1, &one, 0, nullptr);
  }

  // For all three images, from an array with gaps.
  runtime::Owned<VkDescriptorUpdateTemplate> make_template(
      const ImageKernel& kernel, VkDescriptorUpdateTemplateType type) const {
    constexpr size_t size = sizeof(VkDescriptorImageInfo);
    const std::array<VkDescriptorUpdateTemplateEntry, 2> entries = {
        {{1, 0, 1, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, size, 0},
         {2, 0, 2, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 3 * size, 2 * size}}};
    const VkDescriptorUpdateTemplateCreateInfo info{
        VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
        nullptr,
        0,
        2,
        entries.data(),
        type,
        kernel.set_layout(),
        VK_PIPELINE_BIND_POINT_COMPUTE,
        kernel.layout(),
        0};
    return runtime::create(gpu.device().handle(), info, vkCreateDescriptorUpdateTemplate,
                           vkDestroyDescriptorUpdateTemplate, "create a template");
  }

  Gpu gpu{{.force_lower = {Feature::formatless_reads}}};
  const Texels r8{gpu.device(), VK_FORMAT_R8_UINT, {as_r32, 0}};
  const Texels r16{gpu.device(), VK_FORMAT_R16_UINT, {as_r32, 0}};
  const Texels r32{gpu.device(), VK_FORMAT_R32_UINT, {as_r32, 0}};
  const std::array<VkDescriptorImageInfo, 6> with_gaps = {
      {{}, r16.image(), {}, r32.image(), {}, r8.image()}};
};

TEST_F(FormatlessRoutes, WritesCopiesAndTemplates) {
  const ImageKernel kernel = kernel_with();
  VkDescriptorSet first = kernel.allocate_set();
  VkDescriptorSet second = kernel.allocate_set();
  write(first, 1, 0, {r8.image(), r16.image(), r32.image()});  // It runs on into the next binding.
  EXPECT_EQ(kernel.run(3, first), (Words{as_r8, as_r16, as_r32}));

  const auto update = make_template(kernel, VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET);
  vkUpdateDescriptorSetWithTemplate(gpu.device().handle(), second, update.get(), with_gaps.data());
  EXPECT_EQ(kernel.run(3, second), (Words{as_r16, as_r32, as_r8}));

  const VkCopyDescriptorSet copy = {
      VK_STRUCTURE_TYPE_COPY_DESCRIPTOR_SET, nullptr, second, 2, 0, first, 1, 0, 2};
  vkUpdateDescriptorSets(gpu.device().handle(), 0, nullptr, 1, &copy);
  EXPECT_EQ(kernel.run(3, first), (Words{as_r32, as_r8, as_r32}));

  vkFreeDescriptorSets(gpu.device().handle(), kernel.pool(), 1, &second);
  vkResetDescriptorPool(gpu.device().handle(), kernel.pool(), 0);
  VkDescriptorSet again = kernel.allocate_set();
  write(again, 1, 0, {r16.image(), r16.image(), r8.image()});
  EXPECT_EQ(kernel.run(3, again), (Words{as_r16, as_r16, as_r8}));
}

TEST_F(FormatlessRoutes, AnUpdateAfterBinding) {
  const ImageKernel kernel = kernel_with(VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT,
                                         VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT);
  VkDescriptorSet set = kernel.allocate_set();
  write(set, 1, 0, {r8.image()});
  const auto record = [&](VkCommandBuffer commands) {
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.layout(), 0, 1, &set,
                            0, nullptr);
    vkCmdDispatch(commands, 1, 1, 1);
    write(set, 2, 0, {r32.image(), r16.image()});
  };
  EXPECT_EQ(kernel.run(3, record), (Words{as_r8, as_r32, as_r16}));
}

TEST_F(FormatlessRoutes, PushesThatChangeOnlySomeDescriptors) {
  if (gpu.presented().features14.pushDescriptor == VK_FALSE) {
    GTEST_SKIP() << "this driver has no push descriptors, and the other one covers them";
  }
  const ImageKernel kernel = kernel_with(VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT);
  const auto update = make_template(kernel, VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS);
  const std::array replacement = {r8.image()};
  const auto record = [&](VkCommandBuffer commands) {
    const VkWriteDescriptorSet output = kernel.output_write(VK_NULL_HANDLE);
    vkCmdPushDescriptorSet(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kernel.layout(), 0, 1,
                           &output);
    vkCmdPushDescriptorSetWithTemplate(commands, update.get(), kernel.layout(), 0,
                                       with_gaps.data());
    vkCmdDispatch(commands, 1, 1, 1);

    const VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                     VK_ACCESS_SHADER_WRITE_BIT,
                                     VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT,
                         VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, 0, 1, &barrier, 0, nullptr, 0,
                         nullptr);
    const VkWriteDescriptorSet one = image_write(VK_NULL_HANDLE, 2, 0, replacement);
    const VkPushDescriptorSetInfo info = {VK_STRUCTURE_TYPE_PUSH_DESCRIPTOR_SET_INFO,
                                          nullptr,
                                          VK_SHADER_STAGE_COMPUTE_BIT,
                                          kernel.layout(),
                                          0,
                                          1,
                                          &one};
    vkCmdPushDescriptorSet2(commands, &info);
    vkCmdDispatch(commands, 1, 1, 1);
  };
  EXPECT_EQ(kernel.run(3, record), (Words{2 * as_r16, as_r32 + as_r8, 2 * as_r8}));
}

TEST_F(FormatlessRoutes, AReadSeesTheShadersOwnWrite) {
  const ImageKernel kernel(gpu.device(), R"(
    layout(binding = 1) restrict uniform uimage2D image;
    void main() {
      o[0] = imageLoad(image, ivec2(0)).x;
      imageStore(image, ivec2(0), uvec4(o[0] + 1));
      o[1] = imageLoad(image, ivec2(0)).x;
    })",
                           {{storage_images(1)}}, runtime::SpirvVersion::v1_0);
  VkDescriptorSet set = kernel.allocate_set();
  write(set, 1, 0, {r16.image()});
  EXPECT_EQ(kernel.run(2, set), (Words{as_r16, as_r16 + 1}));
}

TEST_F(FormatlessRoutes, IndicesThatOnlySomeLanesHave) {
  const ImageKernel kernel(gpu.device(), R"(
    layout(binding = 1) uniform uimage2D images[3];
    layout(local_size_x = 3) in;
    void main() {
      const uint i = gl_LocalInvocationIndex;
      o[i] = imageSize(images[nonuniformEXT(i)]).x;
      if (i == 2) {
        imageStore(images[i], ivec2(1, 0), imageLoad(images[i], ivec2(0)) + 1);
        o[3] = imageLoad(images[i], ivec2(1, 0)).x;
      }
    })",
                           {{storage_images(1, 3)}});
  VkDescriptorSet set = kernel.allocate_set();
  write(set, 1, 0, {r8.image(), r16.image(), r32.image()});
  EXPECT_EQ(kernel.run(4, set), (Words{2, 2, 2, as_r32 + 1}));
}

TEST_F(FormatlessRoutes, AVariableCountIsRefusedByNameOnlyForSuchReads) {
  constexpr VkDescriptorBindingFlags variable = VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT;
  EXPECT_NO_THROW(ImageKernel(gpu.device(), R"(
    layout(binding = 1, r8ui) readonly uniform uimage2D images[];
    void main() { o[0] = imageLoad(images[0], ivec2(0)).x; })",
                              {{storage_images(1, 4)}, 0, variable}));
  EXPECT_THROW(kernel_with(0, variable), runtime::VulkanError);
  EXPECT_THAT(gpu.take_messages(),
              testing::ElementsAre(testing::ContainsRegex(
                  "formatless_reads.* set 0, which has a variable descriptor count")));
}

}  // namespace
}  // namespace downshift::test
