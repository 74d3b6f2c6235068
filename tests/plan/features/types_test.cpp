#include <gmock/gmock.h>

#include "plan/plan.h"

namespace downshift::plan {
namespace {

using testing::HasSubstr;

constexpr Fact buffers16 = DOWNSHIFT_FACT(Vulkan11Features, storageBuffer16BitAccess);
constexpr Fact push_constants16 = {
    DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan11Features, storagePushConstant16)};
constexpr Fact int16_feature = {DOWNSHIFT_MEMBER(VkPhysicalDeviceFeatures2, features.shaderInt16)};
constexpr Fact atomics64 = DOWNSHIFT_FACT(Vulkan12Features, shaderBufferInt64Atomics);

TEST(TypeRows, PresentEverythingOnADeviceWithOnly32BitTypes) {
  const Plan plan = make_plan({"plain", VK_API_VERSION_1_1}, {});
  for (const Fact& fact :
       {buffers16, push_constants16, int16_feature, facts::subgroup_extended_types}) {
    EXPECT_EQ(plan.presented.get(fact), VK_TRUE) << name_of(fact);
    EXPECT_EQ(plan.native.get(fact), VK_FALSE) << name_of(fact);
  }
  for (const char* name : {"VK_KHR_8bit_storage", "VK_KHR_16bit_storage",
                           "VK_KHR_shader_float16_int8", "VK_KHR_shader_subgroup_extended_types"}) {
    EXPECT_TRUE(plan.presented.has_extension(name)) << name;
  }
}

TEST(TypeRows, PromiseNothingForTheDriversOwnTypes) {
  DeviceDescription device("partial", VK_API_VERSION_1_1);
  device.raise({buffers16});
  device.raise({int16_feature});
  const Plan plan = make_plan(device, {});
  EXPECT_EQ(plan.presented.get(push_constants16), VK_FALSE);
  EXPECT_EQ(plan.presented.get(facts::subgroup_extended_types), VK_FALSE);

  const Plan forced = make_plan(device, {.force_lower = {Feature::storage16, Feature::int16}});
  EXPECT_EQ(forced.presented.get(push_constants16), VK_TRUE);
  EXPECT_EQ(forced.presented.get(facts::subgroup_extended_types), VK_TRUE);
}

TEST(TypeRows, HideWhatNeedsTheRealTypeAndSayWhy) {
  DeviceDescription device = complete_device();
  device.raise({atomics64});
  device.add_extension({"VK_KHR_shader_atomic_int64"});
  EXPECT_EQ(make_plan(device, {.force_lower = {Feature::int8}}).presented.get(atomics64), VK_TRUE);

  const Plan plan = make_plan(device, {.force_lower = {Feature::int64}});
  EXPECT_EQ(plan.presented.get(atomics64), VK_FALSE);
  EXPECT_FALSE(plan.presented.has_extension("VK_KHR_shader_atomic_int64"));
  const auto withheld = std::ranges::find(plan.withheld, "64-bit integer atomics", &Withheld::name);
  ASSERT_NE(withheld, plan.withheld.end());
  EXPECT_THAT(withheld->reason, HasSubstr("int64 is emulated"));
}

}  // namespace
}  // namespace downshift::plan
