#include <gmock/gmock.h>

#include "tests/support/features.h"
#include "tests/support/gpu.h"

namespace downshift::test {
namespace {

TEST(ExpectAssume, DropsTheHintsAndKeepsTheValues) {
  const Gpu gpu({.force_lower = {Feature::expect_assume}});
  ASSERT_TRUE(gpu.presented().has_extension(VK_KHR_SHADER_EXPECT_ASSUME_EXTENSION_NAME));
  const Words code = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 460
    #extension GL_EXT_expect_assume : require
    layout(binding = 0) readonly buffer I { uint inp[]; };
    layout(binding = 1) buffer O { uint o[]; };
    void main() {
      assumeEXT(inp[0] < 100);
      o[0] = expectEXT(inp[0], 3u);
      o[1] = expectEXT(inp[1] == 0, true) ? 10 : 20;
      o[2] = expectEXT(uvec2(inp[0], inp[1]), uvec2(1)).y;
    })");

  EXPECT_EQ(gpu.compute({code}, {7, 9}, 3), (Words{7, 20, 9}));
  EXPECT_THAT(gpu.lowered_assembly(code), testing::Not(testing::ContainsRegex("Expect|Assume")));
}

TEST(ExpectAssume, CanBeHidden) {
  const Gpu gpu({.settings = {{"hide", "expect_assume"}}});
  EXPECT_FALSE(gpu.presented().has_extension(VK_KHR_SHADER_EXPECT_ASSUME_EXTENSION_NAME));
  EXPECT_FALSE(features_of(gpu.presented()).contains(Feature::expect_assume));
}

}  // namespace
}  // namespace downshift::test
