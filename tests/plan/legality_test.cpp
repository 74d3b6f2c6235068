#include "plan/legality.h"

#include <gmock/gmock.h>

#include "plan/device/fact_value.h"
#include "plan/device/required_limits.h"
#include "plan/profile/presets.h"
#include "plan/profile/profile.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"

namespace downshift::plan {
namespace {

// Each rule of the registry that the device breaks, and each limit that is below its minimum.
std::set<std::string> faults_of(const DeviceDescription& device) {
  std::set<std::string> faults;
  for (const auto& [when, needs] : requirements()) {
    if (device.meets(when) && !device.meets(needs)) {
      faults.insert(name_of(when.terms().front()) + " without " +
                    name_of(needs.clauses().front().terms().front()));
    }
  }
  for (const RequiredLimit& limit : required_limits(device)) {
    if (device.states(limit.fact) &&
        weaker(limit.fact, device.value(limit.fact), limit.weakest) != limit.weakest) {
      faults.insert(std::string(name_of(limit.fact)));
    }
  }
  return faults;
}

// Real dumps break a rule here and there, which is not the plan's doing.
void expect_legal(const DeviceDescription& driver, const Settings& settings) {
  std::set<std::string> excused = faults_of(driver);
  if (settings.loaded_profile) {
    excused.merge(faults_of(settings.loaded_profile->device));
  }
  std::set<std::string> faults = faults_of(make_plan(driver, settings).presented);
  std::erase_if(faults, [&](const std::string& fault) { return excused.contains(fault); });
  EXPECT_THAT(faults, testing::IsEmpty());
}

const std::vector<std::shared_ptr<const Profile>>& every_preset() {
  static const auto all = [] {
    std::vector<std::shared_ptr<const Profile>> loaded;
    for (const Preset& preset : presets()) {
      loaded.push_back(std::make_shared<Profile>(load_profile(std::string(preset.name), "")));
    }
    return loaded;
  }();
  return all;
}

std::string hide_at_random(const DeviceDescription& driver, Settings& settings,
                           test::Random& random) {
  std::vector<std::string_view> names;
  for (const Fact& fact : all_facts()) {
    // No version of Vulkan does without this one.
    if (fact.is_feature() && driver.has({fact}) && name_of(fact) != "robustBufferAccess") {
      names.push_back(name_of(fact));
    }
  }
  std::ranges::copy_if(device_extensions(), std::back_inserter(names),
                       [&](std::string_view name) { return driver.has_extension(name); });
  const NamedFeature& feature = random.among(feature_names);
  settings.hide.insert(feature.feature);
  std::string list(feature.name);
  for (uint32_t count = random.below(4); count > 0 && !names.empty(); --count) {
    list.append(",").append(*settings.hidden_names.insert(random.among(names)).first);
  }
  return list;
}

TEST(Legality, HoldsOnEachPresetAtAnySizeWithAnythingHidden) {
  test::Random random(11);
  for (const auto& host : every_preset()) {
    const DeviceDescription driver = device_to_lower_for(*host);
    SCOPED_TRACE(driver.name());
    expect_legal(driver, {});
    for (uint32_t round = 0; round < 2 * test::effort(); ++round) {
      const NamedFeature& forced = random.among(feature_names);
      Settings settings{.force_lower = {forced.feature}, .subgroup_size = 1u << random.below(8)};
      SCOPED_TRACE(std::to_string(*settings.subgroup_size) + " lanes, force_lower " +
                   std::string(forced.name) + ", hide " + hide_at_random(driver, settings, random));
      expect_legal(driver, settings);
    }
  }
}

TEST(Legality, HoldsForEachPresetImitatedOnOthers) {
  test::Random random(12);
  for (const auto& profile : every_preset()) {
    for (uint32_t round = 0; round < 2 * test::effort(); ++round) {
      const DeviceDescription driver = device_to_lower_for(*random.among(every_preset()));
      SCOPED_TRACE(profile->device.name() + " on " + driver.name());
      expect_legal(driver, {.loaded_profile = profile, .imitate = Imitation::all});
    }
  }
}

TEST(Legality, TakesAwayWhatDependsOnAHiddenExtension) {
  const Plan plan =
      make_plan(complete_device(), {.hidden_names = {"VK_KHR_deferred_host_operations"}});
  for (const char* gone : {"VK_KHR_acceleration_structure", "VK_KHR_ray_query"}) {
    EXPECT_FALSE(plan.presented.has_extension(gone)) << gone;
  }
  EXPECT_FALSE(plan.presented.has({fact_named("rayQuery")}));
  EXPECT_TRUE(plan.withheld_commands.contains("vkCmdTraceRaysKHR"));
  EXPECT_FALSE(plan.withheld_commands.contains("vkCmdDrawMeshTasksEXT"));
  EXPECT_EQ(plan.presented.api_version(), VK_API_VERSION_1_4);

  EXPECT_FALSE(make_plan(complete_device(), {.force_lower = {Feature::int8}})
                   .presented.has_extension("VK_EXT_descriptor_heap"))
      << "it needs untyped pointers";
}

TEST(Legality, LowersTheVersionThatRequiresAHiddenFeature) {
  const Plan plan = make_plan(complete_device(), {.hidden_names = {"dynamicRendering"}});
  EXPECT_EQ(plan.presented.get(facts::api_version), VK_API_VERSION_1_2);
  EXPECT_FALSE(plan.presented.has_extension("VK_KHR_dynamic_rendering"));
  EXPECT_TRUE(plan.withheld_commands.contains("vkCmdBeginRendering"));
  EXPECT_TRUE(plan.withheld_commands.contains("vkCmdBeginRenderingKHR"));
  EXPECT_FALSE(plan.withheld_commands.contains("vkQueueSubmit2KHR"));
}

TEST(Legality, DropsTheLimitsOfAHiddenFeature) {
  const Plan plan = make_plan(device_to_lower_for(load_profile("swiftshader", "")),
                              {.hidden_names = {"samplerAnisotropy"}});
  const Fact limit = DOWNSHIFT_LIMIT(maxSamplerAnisotropy);
  EXPECT_EQ(describe_value(limit, plan.driver.value(limit)), "16");
  EXPECT_EQ(describe_value(limit, plan.presented.value(limit)), "1");
}

}  // namespace
}  // namespace downshift::plan
