// No driver here has more than one subgroup size, so the mock shows what such a driver is asked.

#include <gmock/gmock.h>

#include "passes/ir/binary/tools.h"
#include "tests/layer/mock/shaders.h"

namespace downshift::test::mock {
namespace {

using plan::find_in_chain;
using testing::HasSubstr;
using RequiredSize = VkPipelineShaderStageRequiredSubgroupSizeCreateInfo;

constexpr VkFlags full = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
constexpr VkFlags varying = VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT;

const Words& reads_size() {
  static const Words words = shader_storing("gl_SubgroupSize");
  return words;
}

TEST(SubgroupSize, IsAskedOfADriverThatHasIt) {
  Driver driver;
  Session session(driver, {{"subgroup_size", "16"}});
  auto info = compute_info(create_module(session, reads_size()));
  info.stage.flags = full | varying;
  ASSERT_EQ(create_pipeline(session, info), VK_SUCCESS);
  const VkShaderCreateInfoEXT object = shader_object_info(reads_size());
  VkShaderEXT shader = VK_NULL_HANDLE;
  ASSERT_EQ(CALL(session, vkCreateShadersEXT, 1, &object, nullptr, &shader), VK_SUCCESS);

  EXPECT_THAT(driver.compiled, testing::ElementsAre(reads_size(), reads_size()));
  EXPECT_THAT(driver.requests, testing::ElementsAre(Request{16, full}, Request{16, 0}));
}

TEST(SubgroupSize, IsMadeFromTheNearestThatTheDriverHas) {
  for (const auto& [size, real] : {std::pair(2U, Request{8, 0}), {128U, Request{32, full}}}) {
    Driver driver;
    Session session(driver, {{"subgroup_size", std::to_string(size)}});
    auto required = make<RequiredSize>();
    required.requiredSubgroupSize = size;
    auto info = compute_info(create_module(session, reads_size()), &required);
    info.stage.flags = full;
    ASSERT_EQ(create_pipeline(session, info), VK_SUCCESS);

    EXPECT_EQ(driver.requests.at(0), real);
    EXPECT_THAT(ir::disassemble(driver.compiled.at(0)), Not(HasSubstr("BuiltIn SubgroupSize")));
    EXPECT_EQ(required.requiredSubgroupSize, size);
  }
}

// A binary's create-info has no code to look at, and need not name an entry point.
TEST(SubgroupSize, ComesBackWithAShadersBinary) {
  Driver driver;
  Session session(driver, {{"subgroup_size", "128"}});
  VkShaderCreateInfoEXT info = shader_object_info(reads_size());
  VkShaderEXT shader = VK_NULL_HANDLE;
  ASSERT_EQ(CALL(session, vkCreateShadersEXT, 1, &info, nullptr, &shader), VK_SUCCESS);
  Bytes binary(1 << 16);
  size_t size = binary.size();
  ASSERT_EQ(CALL(session, vkGetShaderBinaryDataEXT, shader, &size, binary.data()), VK_SUCCESS);

  info.codeType = VK_SHADER_CODE_TYPE_BINARY_EXT;
  info.pCode = binary.data();
  info.codeSize = size;
  info.pName = nullptr;
  ASSERT_EQ(CALL(session, vkCreateShadersEXT, 1, &info, nullptr, &shader), VK_SUCCESS);
  const Request real = {.size = 32};
  EXPECT_THAT(driver.requests, testing::ElementsAre(real, real));
}

TEST(SubgroupSize, IsNotPassedOnForAShaderThatCannotTell) {
  Driver driver;
  Session session(driver, {{"subgroup_size", "128"}});
  auto required = make<RequiredSize>();
  required.requiredSubgroupSize = 128;
  const Words plain = shader_storing("1");
  ASSERT_EQ(create_pipeline(session, compute_info(create_module(session, plain), &required)),
            VK_SUCCESS);
  EXPECT_EQ(driver.compiled.at(0), plain);
  EXPECT_EQ(driver.requests.at(0), Request{});
}

TEST(SubgroupSize, EnablesSizeControlInTheApplicationsOwnStruct) {
  const auto features = make<VkPhysicalDeviceVulkan13Features>();
  testing::MockFunction<void(const VkDeviceCreateInfo&)> beneath;
  EXPECT_CALL(beneath, Call).WillOnce([](const VkDeviceCreateInfo& info) {
    EXPECT_TRUE(find_in_chain<VkPhysicalDeviceVulkan13Features>(info.pNext)->subgroupSizeControl);
    EXPECT_FALSE(find_in_chain<VkPhysicalDeviceSubgroupSizeControlFeatures>(info.pNext));
    EXPECT_EQ(info.enabledExtensionCount, 0);
  });
  Driver driver{.on_create_device = beneath.AsStdFunction()};
  EXPECT_EQ(Session(driver, {{"subgroup_size", "8"}}).create_device({.pNext = &features}),
            VK_SUCCESS);
}

TEST(SubgroupSize, EnablesTheExtensionForAnOlderApplication) {
  testing::MockFunction<void(const VkDeviceCreateInfo&)> beneath;
  EXPECT_CALL(beneath, Call).WillOnce([](const VkDeviceCreateInfo& info) {
    using Features = VkPhysicalDeviceSubgroupSizeControlFeatures;
    EXPECT_TRUE(find_in_chain<Features>(info.pNext)->subgroupSizeControl);
    ASSERT_EQ(info.enabledExtensionCount, 1);
    EXPECT_STREQ(info.ppEnabledExtensionNames[0], "VK_EXT_subgroup_size_control");
  });
  Driver driver{.on_create_device = beneath.AsStdFunction()};
  driver.extensions.emplace_back("VK_EXT_subgroup_size_control");
  EXPECT_EQ(Session(driver, {{"subgroup_size", "8"}}, VK_API_VERSION_1_1).create_device(),
            VK_SUCCESS);
}

}  // namespace
}  // namespace downshift::test::mock
