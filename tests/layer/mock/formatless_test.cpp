// The descriptor routes that a format table cannot take.

#include <gmock/gmock.h>

#include <bit>

#include "tests/layer/mock/shaders.h"

namespace downshift::test::mock {
namespace {

struct SetLayout {
  VkDescriptorSetLayoutCreateFlags flags = 0;
  VkDescriptorSetLayoutBinding more = {1, VK_DESCRIPTOR_TYPE_SAMPLER, 1};
};

class UnservedRoutes : public testing::Test {
 protected:
  void SetUp() override {
    const VkPhysicalDeviceFeatures features{.shaderStorageImageReadWithoutFormat = VK_TRUE};
    ASSERT_EQ(session.create_device({.pEnabledFeatures = &features}), VK_SUCCESS) << session.log();
  }

  // With an image at binding 0. A descriptor heap has no layout.
  VkPipelineLayout layout_of(const std::optional<SetLayout>& set) {
    VkPipelineLayout layout = VK_NULL_HANDLE;
    if (set) {
      const std::array<VkDescriptorSetLayoutBinding, 2> bindings = {
          {{0, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1, VK_SHADER_STAGE_COMPUTE_BIT}, set->more}};
      const VkDescriptorSetLayoutCreateInfo set_info{
          .flags = set->flags, .bindingCount = 2, .pBindings = bindings.data()};
      VkDescriptorSetLayout made = VK_NULL_HANDLE;
      EXPECT_EQ(CALL(session, vkCreateDescriptorSetLayout, &set_info, nullptr, &made), VK_SUCCESS);
      const VkPipelineLayoutCreateInfo info{.setLayoutCount = 1, .pSetLayouts = &made};
      EXPECT_EQ(CALL(session, vkCreatePipelineLayout, &info, nullptr, &layout), VK_SUCCESS);
    }
    return layout;
  }

  VkResult read_through(const std::optional<SetLayout>& set, const std::string& format = "") {
    const Words code = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 460
        #extension GL_EXT_shader_image_load_formatted : require
        layout(binding = 0)" + format + R"() uniform image2D image;
        void main() { imageStore(image, ivec2(1), imageLoad(image, ivec2(0))); })");
    VkComputePipelineCreateInfo info = compute_info(create_module(session, code));
    info.layout = layout_of(set);
    return create_pipeline(session, info);
  }

  static constexpr auto create_any = [](auto, auto, auto, auto made) {
    static uintptr_t last = 0;
    *made = std::bit_cast<std::remove_pointer_t<decltype(made)>>(++last);
    return VK_SUCCESS;
  };
  Driver driver{.has_every_feature_bit = true,
                .more_commands = {COMMAND(vkCreateDescriptorSetLayout, create_any),
                                  COMMAND(vkCreatePipelineLayout, create_any)}};
  Session session{driver, {{"force_lower", "formatless_reads"}}};
};

TEST_F(UnservedRoutes, AreRefusedByNameAndOnlyForReadsWithoutAFormat) {
  ASSERT_EQ(read_through(SetLayout()), VK_SUCCESS) << session.log();

  const std::vector<std::pair<std::optional<SetLayout>, std::string>> routes = {
      {std::nullopt, "is in a descriptor heap"},
      {SetLayout{VK_DESCRIPTOR_SET_LAYOUT_CREATE_DESCRIPTOR_BUFFER_BIT_EXT},
       "is in a descriptor buffer"},
      {SetLayout{VK_DESCRIPTOR_SET_LAYOUT_CREATE_PER_STAGE_BIT_NV}, "has per-stage bindings"},
      {SetLayout{0, {383, VK_DESCRIPTOR_TYPE_SAMPLER, 1}}, "uses binding 383"},
      {SetLayout{VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT,
                 {1, VK_DESCRIPTOR_TYPE_SAMPLER, 31}},
       "has 32 or more push descriptors"},
      {SetLayout{0, {1, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE, 1U << 25}}, "has too many descriptors"}};
  for (const auto& [set, cause] : routes) {
    EXPECT_EQ(read_through(set, ", rgba8"), VK_SUCCESS) << cause;
    EXPECT_EQ(read_through(set), VK_ERROR_UNKNOWN) << cause;
    EXPECT_THAT(session.log(), testing::HasSubstr("in set 0, which " + cause));
  }
}

}  // namespace
}  // namespace downshift::test::mock
