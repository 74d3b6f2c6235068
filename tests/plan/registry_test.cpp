#include "plan/registry/registry.h"

#include <gmock/gmock.h>

#include <spirv/unified1/spirv.hpp11>

#include "plan/device/device_description.h"
#include "plan/device/fact_value.h"

namespace downshift::plan {
namespace {

TEST(Registry, MakesOneFactOfAPromotedMemberAndItsAlias) {
  EXPECT_EQ(DOWNSHIFT_FACT(ShaderFloat16Int8Features, shaderInt8),
            DOWNSHIFT_FACT(Vulkan12Features, shaderInt8));
  EXPECT_EQ(DOWNSHIFT_FACT(SubgroupProperties, supportedStages),
            DOWNSHIFT_FACT(Vulkan11Properties, subgroupSupportedStages));
  EXPECT_NE(DOWNSHIFT_FACT(MeshShaderFeaturesEXT, meshShader),
            DOWNSHIFT_FACT(MeshShaderFeaturesNV, meshShader));
  EXPECT_EQ(fact_named("meshShader"), DOWNSHIFT_FACT(MeshShaderFeaturesEXT, meshShader));
}

TEST(Registry, FindsEachMemberByItsPlace) {
  for (const Fact& fact : all_facts()) {
    for (const Member& alias : fact.aliases()) {
      ASSERT_EQ(fact_at(alias.structure, alias.offset), fact.id()) << alias.path;
    }
  }
}

TEST(Registry, KnowsWhichOfTwoLimitsIsTheWeaker) {
  const auto weaker_of = [](std::string_view name, double a, double b) {
    const Fact fact = fact_named(name);
    return describe_value(fact, weaker(fact, bits_of_number(fact, a), bits_of_number(fact, b)));
  };
  EXPECT_EQ(weaker_of("maxPushConstantsSize", 256, 128), "128");
  EXPECT_EQ(weaker_of("minStorageBufferOffsetAlignment", 16, 256), "256");
  EXPECT_EQ(weaker_of("minMemoryMapAlignment", 4096, 64), "64");
  EXPECT_EQ(weaker_of("minTexelOffset", -32, -8), "-8");
  EXPECT_EQ(weaker_of("pointSizeRange[0]", 0.125, 1), "1");
  EXPECT_EQ(weaker_of("pointSizeRange[1]", 255, 63.5), "63.5");
  EXPECT_EQ(weaker_of("framebufferColorSampleCounts", 1 + 2 + 4, 1 + 4 + 8), "1, 4");
  EXPECT_THAT(weaker_of("roundingModeIndependence", VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
                        VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY),
              testing::EndsWith("32_BIT_ONLY"));
}

TEST(Registry, KnowsWhatSpirvRequires) {
  const Condition halves =
      condition_for_capability(static_cast<uint32_t>(spv::Capability::Float16)).value();
  const Condition demote =
      condition_for_spirv_extension("SPV_EXT_demote_to_helper_invocation").value();
  DeviceDescription device("old", VK_API_VERSION_1_2);
  EXPECT_FALSE(device.meets(halves));
  EXPECT_FALSE(device.meets(demote));
  device.add_extension({"VK_AMD_gpu_shader_half_float"});
  device.set_api_version(VK_API_VERSION_1_3);
  EXPECT_TRUE(device.meets(halves));
  EXPECT_TRUE(device.meets(demote));
}

}  // namespace
}  // namespace downshift::plan
