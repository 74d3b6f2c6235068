#include "plan/plan.h"

#include <gmock/gmock.h>

#include "passes/subgroup/routes.h"
#include "plan/features/feature_table.h"
#include "tests/plan/vocabulary.h"

namespace downshift::plan {
namespace {

using enum Feature;
using testing::HasSubstr;

constexpr VkSubgroupFeatureFlags ballot_and_shuffle =
    VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
constexpr Fact rotate = {DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan14Features, shaderSubgroupRotate)};
constexpr Fact quad_control = {
    DOWNSHIFT_MEMBER(VkPhysicalDeviceShaderQuadControlFeaturesKHR, shaderQuadControl)};

DeviceDescription weak_device(VkSubgroupFeatureFlags operations, uint32_t size = 16) {
  DeviceDescription device("weak", VK_API_VERSION_1_1);
  device.set(facts::subgroup_size, size);
  device.set(facts::subgroup_stages, vertex | fragment | compute);
  device.set(facts::subgroup_operations, VK_SUBGROUP_FEATURE_BASIC_BIT | operations);
  device.set(facts::max_workgroup_invocations, 256);
  device.set(facts::max_workgroup_memory, 16384);
  return device;
}

TEST(FeatureTable, HasOneRowForEachFeature) {
  const std::vector<FeatureRow> table = feature_table();
  ASSERT_EQ(table.size(), feature_names.size());
  for (size_t i = 0; i < table.size(); ++i) {
    EXPECT_EQ(table[i].feature, feature_names.at(i).feature);
    EXPECT_FALSE(table[i].flags.empty() && table[i].floors.empty());
  }
}

TEST(Plan, LeavesACompleteDeviceAlone) {
  const Plan plan = make_plan(complete_device(), {});
  for (const Fact& fact : all_facts()) {
    EXPECT_EQ(plan.presented.value(fact), plan.driver.value(fact)) << name_of(fact);
  }
  EXPECT_EQ(plan.presented.extensions().size(), plan.driver.extensions().size());
  EXPECT_EQ(plan.lowering.target.features, all_features);
  EXPECT_FALSE(plan.fingerprint);
}

TEST(Plan, PresentsMissingFeaturesInEveryAlias) {
  const Plan plan = make_plan(weak_device(ballot_and_shuffle), {});
  EXPECT_EQ(status_of(plan, subgroup_ballot).support, Support::native);
  EXPECT_EQ(status_of(plan, subgroup_rotate).support, Support::emulated);
  for (const Member& alias : facts::subgroup_operations.aliases()) {
    EXPECT_EQ(plan.presented.get(alias), 0x67Fu) << "all but quad and partitioned";
  }
  EXPECT_EQ(plan.presented.get(rotate), VK_TRUE);
  EXPECT_EQ(plan.native.get(rotate), VK_FALSE);
  EXPECT_TRUE(plan.presented.has_extension("VK_KHR_shader_subgroup_rotate"));
  EXPECT_TRUE(plan.presented.has_extension("VK_EXT_shader_subgroup_ballot"));
  EXPECT_FALSE(plan.lowering.target.has_legacy_ballot);
  EXPECT_EQ(plan.presented.get(facts::subgroup_stages), vertex | fragment | compute);
  EXPECT_EQ(plan.presented.get(facts::max_workgroup_memory), 16384u);
}

TEST(Plan, ForcedFeatureIsPresentedButNotNative) {
  const Plan plan = make_plan(complete_device(), {.force_lower = {subgroup_vote}});
  EXPECT_EQ(status_of(plan, subgroup_vote).support, Support::emulated);
  EXPECT_EQ(plan.lowering.target.features, all_features - FeatureSet{subgroup_vote});
  EXPECT_FALSE(plan.lowering.target.has_legacy_vote);
  EXPECT_TRUE(plan.lowering.target.has_legacy_ballot);
  EXPECT_TRUE(plan.presented.has_extension("VK_EXT_shader_subgroup_vote"));
}

TEST(Plan, HiddenFeatureStillServesTheLowerings) {
  const Plan plan = make_plan(complete_device(), {.hide = {subgroup_rotate}});
  EXPECT_EQ(status_of(plan, subgroup_rotate).support, Support::unavailable);
  EXPECT_EQ(plan.presented.get(rotate), VK_FALSE);
  EXPECT_FALSE(plan.presented.has({facts::subgroup_operations, VK_SUBGROUP_FEATURE_ROTATE_BIT}));
  EXPECT_FALSE(plan.presented.has_extension("VK_KHR_shader_subgroup_rotate"));
  EXPECT_EQ(plan.lowering.target.features, all_features);
}

TEST(Plan, RotateWithoutClusteredRotateCountsAsMissing) {
  DeviceDescription device = complete_device();
  device.clear(feature_table().at(static_cast<size_t>(subgroup_rotate)).flags.back());
  EXPECT_EQ(status_of(make_plan(device, {}), subgroup_rotate).support, Support::emulated);
}

TEST(Plan, WorkgroupMemoryCostsTheOtherStagesButNoMemory) {
  const Plan plan = make_plan(weak_device(0), {});
  for (const FeatureStatus& status : plan.features) {
    if (subgroup_features.contains(status.feature)) {
      EXPECT_EQ(status.support, Support::emulated) << name_of(status.feature);
    }
  }
  EXPECT_EQ(plan.presented.get(facts::subgroup_stages), compute);
  EXPECT_EQ(plan.presented.get(facts::max_workgroup_memory), 16384u);
  EXPECT_EQ(plan.lowering.target.max_workgroup_memory, 16384u);
}

TEST(Plan, HidingGivesTheStagesBack) {
  const Plan plan = make_plan(weak_device(0), {.hide = subgroup_features});
  EXPECT_EQ(plan.presented.get(facts::subgroup_stages), vertex | fragment | compute);
  EXPECT_EQ(plan.presented.get(facts::max_workgroup_memory), 16384u);
}

TEST(Plan, QuadsAreTradedForTheFragmentStageOnlyOnRequest) {
  const DeviceDescription device = weak_device(ballot_and_shuffle);
  const Plan plain = make_plan(device, {});
  EXPECT_EQ(status_of(plain, subgroup_quad).support, Support::unavailable);
  EXPECT_THAT(status_of(plain, subgroup_quad).reason, HasSubstr("force_lower = subgroup_quad"));

  const Plan forced = make_plan(device, {.force_lower = {subgroup_quad}});
  EXPECT_EQ(status_of(forced, subgroup_quad).support, Support::emulated);
  EXPECT_EQ(forced.presented.get(facts::subgroup_stages), vertex | compute);
}

TEST(Plan, QuadsNeedFourLanesAtTheLeast) {
  DeviceDescription device = weak_device(ballot_and_shuffle);
  device.set(facts::min_subgroup_size, 2);
  device.set(facts::max_subgroup_size, 16);
  const Plan plan = make_plan(device, {.force_lower = {subgroup_quad}});
  EXPECT_THAT(status_of(plan, subgroup_quad).reason, HasSubstr("at least 4 lanes"));
  EXPECT_TRUE(plan.presented.has({facts::subgroup_stages, fragment}));
}

TEST(Plan, RaspberryPisAreSparedSubgroupControlBarriers) {
  DeviceDescription device = weak_device(0);
  EXPECT_FALSE(make_plan(device, {}).lowering.target.lanes_run_in_lockstep);
  device.set({DOWNSHIFT_MEMBER(VkPhysicalDeviceProperties2, properties.vendorID)}, 0x14E4);
  EXPECT_TRUE(make_plan(device, {}).lowering.target.lanes_run_in_lockstep);
}

TEST(Plan, QuadControlGoesWithNativeQuads) {
  DeviceDescription device = complete_device();
  device.set(quad_control, VK_TRUE);
  device.add_extension({"VK_KHR_shader_quad_control"});
  EXPECT_EQ(make_plan(device, {}).presented.get(quad_control), VK_TRUE);

  for (const Settings& settings :
       {Settings{.force_lower = {subgroup_quad}}, Settings{.hide = {subgroup_quad}}}) {
    const Plan plan = make_plan(device, settings);
    EXPECT_EQ(plan.presented.get(quad_control), VK_FALSE);
    EXPECT_FALSE(plan.presented.has_extension("VK_KHR_shader_quad_control"));
    ASSERT_EQ(plan.withheld.size(), 2u);
    EXPECT_EQ(plan.withheld.front().name, "quad control");
    EXPECT_EQ(plan.withheld.back().name, "quad operations in all stages");
  }
}

TEST(Plan, Vulkan10DriverGetsNoSubgroups) {
  const Plan plan = make_plan(DeviceDescription("old", VK_API_VERSION_1_0), {});
  EXPECT_THAT(status_of(plan, subgroup_vote).reason, HasSubstr("Vulkan 1.1"));
  EXPECT_EQ(plan.presented.get(facts::subgroup_operations), 0u);
  EXPECT_FALSE(plan.presented.has_extension("VK_EXT_shader_subgroup_vote"));
}

TEST(Plan, FingerprintFollowsWhatChangesShaders) {
  const auto fingerprint = [](const Settings& settings) {
    return make_plan(weak_device(ballot_and_shuffle), settings).fingerprint.value();
  };
  EXPECT_EQ(fingerprint({}), fingerprint({.validate = true, .dump_dir = "dump"}));
  EXPECT_NE(fingerprint({}), fingerprint({.force_lower = {subgroup_ballot}}));
  EXPECT_NE(fingerprint({}), fingerprint({.passes = {OptIn::inverse_ballot}}));
}

}  // namespace
}  // namespace downshift::plan
