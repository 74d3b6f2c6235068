#include <gmock/gmock.h>

#include "plan/plan.h"
#include "plan/profile/presets.h"
#include "plan/profile/profile.h"
#include "plan/profile/shader_facts.h"

namespace downshift::plan {
namespace {

using testing::HasSubstr;

constexpr Member float16 = DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan12Features, shaderFloat16);
constexpr Member float64 = DOWNSHIFT_MEMBER(VkPhysicalDeviceFeatures2, features.shaderFloat64);

Settings imitating(const std::string& preset, Settings settings = {}) {
  settings.loaded_profile = std::make_shared<Profile>(load_profile(preset, ""));
  return settings;
}

DeviceDescription device_of(const std::string& preset) {
  return device_to_lower_for(load_profile(preset, ""));
}

const FeatureStatus& status_of(const Plan& plan, Feature feature) {
  return *std::ranges::find(plan.features, feature, &FeatureStatus::feature);
}

bool is_unmatched(const Plan& plan, std::string_view name) {
  return std::ranges::count(plan.unmatched, name, &Unmatched::name) != 0;
}

TEST(Imitation, PresentsEachFactOrSaysThatItDoesNot) {
  for (const char* host : {"swiftshader", "raspberry-pi-4", "apple-m1"}) {
    for (const Preset& preset : presets()) {
      SCOPED_TRACE(std::string(preset.name) + " on " + host);
      const Settings settings = imitating(std::string(preset.name));
      const DeviceDescription& profile = settings.loaded_profile->device;
      const Plan plan = make_plan(device_of(host), settings);
      for (const ShaderFact& about : shader_facts()) {
        const uint32_t wanted = profile.get(about.fact);
        const uint32_t presented = plan.presented.get(about.fact);
        const std::string_view name = name_of(about.fact);
        const bool is_left_open = about.is_number() && wanted == 0;
        const bool is_moot = (name.ends_with("Float16") && profile.get(float16) == VK_FALSE) ||
                             (name.ends_with("Float64") && profile.get(float64) == VK_FALSE);
        EXPECT_EQ(is_unmatched(plan, name), presented != wanted && !is_left_open && !is_moot)
            << name;
        if (!about.is_number()) {
          EXPECT_EQ(presented & ~wanted, 0) << name;
        }
      }
      for (const std::string& name : shader_extensions()) {
        EXPECT_EQ(plan.presented.has_extension(name) || is_unmatched(plan, name),
                  profile.has_extension(name))
            << name;
      }
    }
  }
}

TEST(Imitation, OfADeviceOnItselfIsExactAndEmulatesNothing) {
  for (const char* name : {"swiftshader", "raspberry-pi-4", "adreno-650", "mali-g57", "apple-m1"}) {
    const Plan plan = make_plan(device_of(name), imitating(name));
    for (const Unmatched& unmatched : plan.unmatched) {
      ADD_FAILURE() << name << ": " << unmatched.name << ": " << unmatched.reason;
    }
    for (const FeatureStatus& status : plan.features) {
      EXPECT_NE(status.support, Support::emulated) << name << ": " << name_of(status.feature);
    }
  }
}

TEST(Imitation, EmulatesWhatTheProfileHasAndTheDriverLacks) {
  const Plan plan = make_plan(device_of("swiftshader"), imitating("mali-g57"));
  EXPECT_EQ(plan.lowering.subgroup_size, 16);
  EXPECT_EQ(plan.presented.get(facts::max_workgroup_invocations), 512);
  for (const Feature feature : {Feature::subgroup_clustered, Feature::int8, Feature::storage16,
                                Feature::draw_parameters, Feature::large_workgroups}) {
    EXPECT_EQ(status_of(plan, feature).support, Support::emulated) << name_of(feature);
  }
  EXPECT_EQ(status_of(plan, Feature::int64).support, Support::unavailable);
  EXPECT_EQ(status_of(plan, Feature::int64).reason, "the profile lacks it");
}

TEST(Imitation, KeepsThePartOfAFeatureThatTheProfileHas) {
  const Plan plan = make_plan(complete_device(), imitating("adreno-650"));
  using Features = VkPhysicalDevice16BitStorageFeatures;
  EXPECT_TRUE(plan.presented.get(DOWNSHIFT_MEMBER(Features, storageBuffer16BitAccess)));
  EXPECT_FALSE(plan.presented.get(DOWNSHIFT_MEMBER(Features, storagePushConstant16)));
  EXPECT_THAT(status_of(plan, Feature::storage16).reason, HasSubstr("storagePushConstant16"));
}

TEST(Imitation, SaysWhereItFallsShort) {
  const Plan plan = make_plan(device_of("raspberry-pi-5"), imitating("adreno-650"));
  const auto reason_for = [&](std::string_view name) {
    return is_unmatched(plan, name)
               ? std::ranges::find(plan.unmatched, name, &Unmatched::name)->reason
               : "it is matched";
  };
  EXPECT_EQ(reason_for("maxComputeSharedMemorySize"),
            "the profile has 32768, and the device presents 16384");
  EXPECT_EQ(reason_for("maxSubgroupSize"), "the profile has 128, and the device presents 64");
}

TEST(Imitation, YieldsToOtherSettings) {
  const Plan plan =
      make_plan(device_of("apple-m1"),
                imitating("raspberry-pi-5",
                          {.force_lower = {Feature::subgroup_clustered, Feature::large_workgroups},
                           .hide = {Feature::subgroup_vote},
                           .subgroup_size = 8}));
  EXPECT_EQ(plan.presented.get(facts::subgroup_size), 8);
  EXPECT_TRUE(plan.presented.has({facts::subgroup_operations, VK_SUBGROUP_FEATURE_CLUSTERED_BIT}));
  EXPECT_FALSE(plan.presented.has({facts::subgroup_operations, VK_SUBGROUP_FEATURE_VOTE_BIT}));
  EXPECT_EQ(plan.presented.get(facts::max_workgroup_invocations), 1024);
  EXPECT_FALSE(is_unmatched(plan, "subgroupSize"));
  EXPECT_FALSE(is_unmatched(plan, "subgroupSupportedOperations"));
}

TEST(Imitation, KeepsTheDriversSizeWhereTheProfileHasNone) {
  const Plan plan = make_plan(complete_device(), imitating("android-2022"));
  EXPECT_FALSE(plan.lowering.subgroup_size);
  EXPECT_EQ(plan.presented.get(facts::subgroup_size), 32);
  EXPECT_EQ(plan.presented.get(facts::subgroup_operations), VK_SUBGROUP_FEATURE_BASIC_BIT);
}

TEST(Imitation, KeepsStoredCodeFromOtherProfiles) {
  const auto fingerprint_of = [](const char* preset) {
    return make_plan(complete_device(), imitating(preset)).fingerprint.value().bytes;
  };
  EXPECT_NE(fingerprint_of("raspberry-pi-4"), fingerprint_of("raspberry-pi-5"));
}

}  // namespace
}  // namespace downshift::plan
