#include <gmock/gmock.h>

#include "plan/plan.h"

namespace downshift::plan {
namespace {

constexpr Flag matrices = {
    {DOWNSHIFT_MEMBER(VkPhysicalDeviceCooperativeMatrixFeaturesKHR, cooperativeMatrix)}};
constexpr Flag mesh_stage = {facts::subgroup_stages, VK_SHADER_STAGE_MESH_BIT_EXT};

DeviceDescription strong_device() {
  DeviceDescription device = complete_device();
  device.raise(matrices);
  device.raise({facts::linear_derivatives});
  device.add_extension({VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME});
  return device;
}

DeviceDescription with_workgroups_of(uint32_t invocations) {
  DeviceDescription device = complete_device();
  for (const Fact& limit : {facts::max_workgroup_invocations, facts::max_workgroup_size[0],
                            facts::max_workgroup_size[1]}) {
    device.set(limit, invocations);
  }
  return device;
}

TEST(SubgroupSize, HidesWhatCannotFollow) {
  const Plan narrow = make_plan(strong_device(), {.subgroup_size = 8});
  EXPECT_FALSE(narrow.presented.has(matrices));
  EXPECT_FALSE(narrow.presented.has_extension(VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME));
  EXPECT_THAT(narrow.withheld.at(0).reason, testing::HasSubstr("subgroup_size is 8"));
  EXPECT_TRUE(narrow.presented.has({facts::linear_derivatives}));
  EXPECT_TRUE(narrow.presented.has(mesh_stage));

  const Plan wide = make_plan(strong_device(), {.subgroup_size = 64});
  EXPECT_FALSE(wide.presented.has({facts::linear_derivatives}));
  EXPECT_FALSE(wide.presented.has(mesh_stage));
}

TEST(SubgroupSize, OfTheDriverItselfHidesNothing) {
  EXPECT_THAT(make_plan(strong_device(), {.subgroup_size = 32}).withheld, testing::IsEmpty());
}

TEST(SubgroupSize, OfOneNeedsNoWorkgroupMemory) {
  const Plan plan =
      make_plan(complete_device(), {.force_lower = subgroup_features, .subgroup_size = 1});
  EXPECT_EQ(plan.presented.get(facts::subgroup_stages), plan.driver.get(facts::subgroup_stages));
  EXPECT_EQ(plan.presented.get(facts::max_workgroup_memory),
            plan.driver.get(facts::max_workgroup_memory));
}

TEST(SubgroupSize, NeedsWorkgroupMemoryEvenIfEveryClassIsHidden) {
  const Plan plan =
      make_plan(complete_device(),
                {.force_lower = subgroup_features, .hide = subgroup_features, .subgroup_size = 8});
  EXPECT_EQ(plan.presented.get(facts::subgroup_stages), VK_SHADER_STAGE_COMPUTE_BIT);
  EXPECT_EQ(plan.presented.get(facts::max_workgroup_memory),
            plan.driver.get(facts::max_workgroup_memory));
}

TEST(LargeWorkgroups, RaiseALowLimitAndKeepAHighOne) {
  const auto limits = [](uint32_t driver, const Settings& settings) {
    const Plan plan = make_plan(with_workgroups_of(driver), settings);
    return std::pair(plan.native.get(facts::max_workgroup_invocations),
                     plan.presented.get(facts::max_workgroup_invocations));
  };
  const FeatureSet large = {Feature::large_workgroups};
  EXPECT_EQ(limits(256, {}), std::pair(256U, 1024U));
  EXPECT_EQ(limits(1536, {}), std::pair(1536U, 1536U));
  EXPECT_EQ(limits(1536, {.force_lower = large}), std::pair(128U, 1024U));
  EXPECT_EQ(limits(256, {.hide = large}), std::pair(256U, 256U));
  EXPECT_EQ(limits(1536, {.hide = large}), std::pair(1536U, 128U));
}

}  // namespace
}  // namespace downshift::plan
