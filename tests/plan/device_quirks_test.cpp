#include <gmock/gmock.h>

#include <array>

#include "passes/quirks/table.h"
#include "plan/plan.h"
#include "plan/profile/profile.h"
#include "plan/settings/sources.h"

namespace downshift::plan {
namespace {

using testing::HasSubstr;

Settings settings_from_lines(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) {
    text += "downshift_lowering." + line + '\n';
  }
  return resolve(std::array{from_file_text(text, "file")}).settings;
}

QuirkOptions quirks_as(const std::string& preset, const std::string& more = "quirks =") {
  return choose_quirks(settings_from_lines({"profile = " + preset, "imitate = all", more})).options;
}

TEST(QuirksSetting, TakesNamesAllAndNone) {
  const auto parse = [](const std::string& value) {
    return settings_from_lines({"quirks = " + value}).quirks;
  };
  EXPECT_EQ(parse(" Mediump; FAST_MATH "), (QuirkSet{Quirk::mediump, Quirk::fast_math}));
  EXPECT_EQ(parse("none"), QuirkSet());
  EXPECT_EQ(parse(""), std::nullopt);
  for (const passes::quirks::Row& row : passes::quirks::table()) {
    EXPECT_EQ(parse(std::string(name_of(row.quirk))), QuirkSet{row.quirk});
    EXPECT_TRUE(parse("all").value_or(QuirkSet()).contains(row.quirk));
  }
  EXPECT_THAT([&] { parse("medium"); }, testing::ThrowsMessage<SettingError>(HasSubstr("mediump")));
}

TEST(DeviceQuirks, FollowFromAPresetsFactsAndDriver) {
  EXPECT_EQ(quirks_as("mali-g57").enabled,
            (QuirkSet{Quirk::mediump, Quirk::loose_functions, Quirk::scalar_descriptors}));
  EXPECT_EQ(quirks_as("adreno-650").enabled, (QuirkSet{Quirk::mediump, Quirk::flush_denormals}));
  EXPECT_EQ(quirks_as("apple-m1").enabled, (QuirkSet{Quirk::flush_denormals, Quirk::loose_functions,
                                                     Quirk::fast_math, Quirk::scalar_descriptors}));
  EXPECT_EQ(quirks_as("raspberry-pi-5").enabled, QuirkSet{Quirk::loose_functions});
  EXPECT_EQ(quirks_as("intel-iris-xe").enabled,
            (QuirkSet{Quirk::loose_functions, Quirk::tiled_lanes, Quirk::partial_subgroups,
                      Quirk::scalar_descriptors}));
  EXPECT_FALSE(quirks_as("adreno-650").keeps_subnormal_halves);
  EXPECT_TRUE(quirks_as("adreno-830").keeps_subnormal_halves);
}

TEST(DeviceQuirks, NeedAWholeRealDeviceAndYieldToTheSetting) {
  EXPECT_EQ(choose_quirks(settings_from_lines({"profile = mali-g57"})).options.enabled, QuirkSet());
  EXPECT_EQ(quirks_as("android-2022").enabled, QuirkSet());
  EXPECT_EQ(quirks_as("mali-g57", "quirks = none").enabled, QuirkSet());
  EXPECT_EQ(quirks_as("mali-g57", "quirks = fast_math").enabled, QuirkSet{Quirk::fast_math});
  EXPECT_EQ(quirks_as("adreno-650", "checks = precision").enabled, QuirkSet{Quirk::mediump});
}

TEST(DeviceQuirks, ComeWithTheirSourceAndWithTheVendorIfADumpNamesNoDriver) {
  Profile dump = load_profile("mali-g57", "");
  dump.device.forget(facts::driver_id);
  Settings settings = settings_from_lines({"profile = mali-g57", "imitate = all"});
  settings.loaded_profile = std::make_shared<Profile>(dump);
  const Plan plan = make_plan(device_to_lower_for(load_profile("swiftshader", "")), settings);
  ASSERT_EQ(plan.quirks.size(), 3);
  EXPECT_THAT(plan.quirks[0].reason, HasSubstr("Arm's best practices guide"));
  EXPECT_THAT(plan.quirks[2].reason, HasSubstr("SampledImageArrayNonUniformIndexingNative"));
  EXPECT_TRUE(plan.lowering.quirks.enabled.contains(Quirk::mediump));
}

}  // namespace
}  // namespace downshift::plan
