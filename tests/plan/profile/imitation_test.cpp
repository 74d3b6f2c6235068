#include <gmock/gmock.h>

#include "plan/device/fact_value.h"
#include "plan/plan.h"
#include "plan/profile/presets.h"
#include "plan/profile/profile.h"
#include "plan/profile/shader_facts.h"
#include "tests/plan/vocabulary.h"

namespace downshift::plan {
namespace {

using testing::HasSubstr;

constexpr Member shader_float16 = DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan12Features, shaderFloat16);
constexpr Member shader_float64 =
    DOWNSHIFT_MEMBER(VkPhysicalDeviceFeatures2, features.shaderFloat64);

Settings imitating(const std::string& preset, Settings settings = {}) {
  settings.loaded_profile = std::make_shared<Profile>(load_profile(preset, ""));
  return settings;
}

DeviceDescription device_of(const std::string& preset) {
  return device_to_lower_for(load_profile(preset, ""));
}

bool is_unmatched(const Plan& plan, std::string_view name) {
  return std::ranges::count(plan.unmatched, name, &Unmatched::name) != 0;
}

TEST(Imitation, PresentsEachFactOrSaysThatItDoesNot) {
  const std::array hosts = {device_of("swiftshader"), device_of("raspberry-pi-4"),
                            device_of("apple-m1")};
  for (const Preset& preset : presets()) {
    const Settings settings = imitating(std::string(preset.name));
    for (const DeviceDescription& host : hosts) {
      SCOPED_TRACE(std::string(preset.name) + " on " + host.name());
      const DeviceDescription& profile = settings.loaded_profile->device;
      const Plan plan = make_plan(host, settings);
      for (const Fact fact : shader_facts()) {
        const uint32_t wanted = profile.get(fact);
        const uint32_t presented = plan.presented.get(fact);
        const std::string_view name = name_of(fact);
        const bool is_number = fact.info().type == ValueType::natural;
        const bool is_left_open = is_number && wanted == 0;
        const bool is_moot =
            (name.ends_with("Float16") && profile.get(shader_float16) == VK_FALSE) ||
            (name.ends_with("Float64") && profile.get(shader_float64) == VK_FALSE);
        // A name that two extensions use may be listed for the other.
        const bool is_short = presented != wanted && !is_left_open && !is_moot;
        EXPECT_TRUE(is_unmatched(plan, name) == is_short ||
                    (!is_short && facts_named(name).size() > 1))
            << name;
        if (!is_number) {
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
      EXPECT_FALSE(status.support == Support::emulated && shader_features.contains(status.feature))
          << name << ": " << name_of(status.feature);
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

Settings wholly(const std::string& preset, Settings settings = {}) {
  settings.imitate = Imitation::all;
  return imitating(preset, settings);
}

// A feature is presented only if both the profile has it, and the driver or an emulation does.
void expect_between(const Plan& plan, const DeviceDescription& profile) {
  std::set<FactId> emulable = shader_facts();
  for (const FeatureRow& row : feature_table()) {
    std::ranges::for_each(flags_of(row),
                          [&](const Flag& flag) { emulable.insert(flag.fact.id()); });
  }
  for (const Fact& fact : all_facts()) {
    if (!is_ordered(fact) || !profile.states(fact) || !plan.presented.reports(fact) ||
        !profile.reports(fact) || is_subgroup_size(fact) ||
        find_struct_info(fact.aliases().front().structure)->name.find("Portability") !=
            std::string::npos) {
      continue;
    }
    const uint64_t shown = plan.presented.value(fact);
    EXPECT_EQ(weaker(fact, shown, profile.value(fact)), shown) << name_of(fact);
    if (!emulable.contains(fact.id()) && plan.driver.states(fact)) {
      EXPECT_EQ(weaker(fact, shown, plan.driver.value(fact)), shown) << name_of(fact);
    }
    if (fact.is_feature() || fact.info().type == ValueType::natural) {
      EXPECT_TRUE(shown == profile.value(fact) || is_unmatched(plan, name_of(fact)))
          << name_of(fact);
    }
  }
}

TEST(WholeImitation, PresentsNoMoreThanEitherDeviceAndListsTheRest) {
  const DeviceDescription host = device_of("intel-iris-xe");
  for (const Preset& preset : presets()) {
    SCOPED_TRACE(preset.name);
    const Settings settings = wholly(std::string(preset.name));
    const DeviceDescription& profile = settings.loaded_profile->device;
    const Plan plan = make_plan(host, settings);
    expect_between(plan, profile);
    for (const std::string_view name : device_extensions()) {
      EXPECT_EQ(plan.presented.has_extension(name) || is_unmatched(plan, name),
                profile.has_extension(name))
          << name;
    }
  }
}

TEST(WholeImitation, OfADeviceOnItselfIsExact) {
  for (const char* name : {"swiftshader", "raspberry-pi-4", "apple-m1", "amd-rx-7800-xt"}) {
    const Plan plan = make_plan(device_of(name), wholly(name));
    for (const Unmatched& unmatched : plan.unmatched) {
      ADD_FAILURE() << name << ": " << unmatched.name << ": " << unmatched.reason;
    }
    EXPECT_THAT(plan.withheld_commands, testing::IsEmpty()) << name;
  }
}

TEST(WholeImitation, TakesTheVersionAndTheIdsThatAPlainProfileLeaves) {
  const DeviceDescription host = device_of("nvidia-rtx-4070");
  const Plan whole = make_plan(host, wholly("adreno-650"));
  EXPECT_EQ(whole.presented.get(facts::api_version), VK_MAKE_API_VERSION(0, 1, 1, 128));
  EXPECT_EQ(whole.presented.get(facts::driver_id), VK_DRIVER_ID_QUALCOMM_PROPRIETARY);
  EXPECT_EQ(whole.presented.reported_names.device, "Adreno (TM) 650");
  EXPECT_TRUE(whole.withheld_commands.contains("vkCmdPipelineBarrier2"));

  const Plan plain = make_plan(host, imitating("adreno-650"));
  EXPECT_EQ(plain.presented.get(facts::api_version), host.get(facts::api_version));
  EXPECT_EQ(plain.presented.get(facts::driver_id), VK_DRIVER_ID_NVIDIA_PROPRIETARY);
  EXPECT_TRUE(plain.presented.has_extension("VK_EXT_mesh_shader"));
}

TEST(WholeImitation, KeepsThePortabilitySubsetOfEitherDevice) {
  const Flag fans = DOWNSHIFT_FLAG(PortabilitySubsetFeaturesKHR, triangleFans);
  const Flag lines = DOWNSHIFT_FLAG(PortabilitySubsetFeaturesKHR, tessellationIsolines);
  for (const Plan& plan : {make_plan(device_of("intel-iris-xe"), wholly("apple-m1")),
                           make_plan(device_of("apple-m1"), wholly("swiftshader"))}) {
    EXPECT_TRUE(plan.presented.has_extension("VK_KHR_portability_subset"));
    EXPECT_TRUE(plan.presented.has(fans));
    EXPECT_FALSE(plan.presented.has(lines));
  }
}

TEST(Imitation, KeepsStoredCodeFromOtherProfiles) {
  const auto fingerprint_of = [](const char* preset) {
    return make_plan(complete_device(), imitating(preset)).fingerprint.value().bytes;
  };
  EXPECT_NE(fingerprint_of("raspberry-pi-4"), fingerprint_of("raspberry-pi-5"));
}

}  // namespace
}  // namespace downshift::plan
