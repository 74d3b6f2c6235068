#include <gmock/gmock.h>

#include "tests/layer/mock/shaders.h"

namespace downshift::test::mock {
namespace {

TEST(SpilledMemory, ThatCannotBeAllocatedFailsTheShaderWithItsSize) {
  Driver driver{.has_every_feature_bit = true};
  driver.more_commands = {
      COMMAND(vkCreateBuffer, [](auto, auto, auto, auto) { return VK_ERROR_OUT_OF_DEVICE_MEMORY; }),
      COMMAND(vkDestroyBuffer, [](auto, auto, auto) {}),
      COMMAND(vkFreeMemory, [](auto, auto, auto) {})};
  Session session(driver, {{"workgroup_memory", "64KiB"}});
  const Words words = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 460
      shared uint tile[10000];
      void main() { atomicAdd(tile[gl_LocalInvocationIndex], 1); })");
  const VkShaderModuleCreateInfo info = module_info(words);
  VkShaderModule module = VK_NULL_HANDLE;

  EXPECT_EQ(CALL(session, vkCreateShaderModule, &info, nullptr, &module),
            VK_ERROR_OUT_OF_DEVICE_MEMORY);
  EXPECT_THAT(session.log(),
              testing::ContainsRegex("no memory for .*spilled workgroup memory.*16777[0-9]{3}"));
  EXPECT_THAT(driver.modules, testing::IsEmpty());
}

}  // namespace
}  // namespace downshift::test::mock
