#include <gmock/gmock.h>
#include <vulkan/vulkan.h>

#include <array>

#include "plan/settings/sources.h"
#include "tests/support/files.h"

namespace downshift::plan {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

constexpr FeatureSet vote_and_quad = {Feature::subgroup_vote, Feature::subgroup_quad};

Resolved parse(std::string_view text) {
  return resolve(std::array{from_file_text(text, "file")});
}

TEST(SettingsTable, DefaultsAreThoseOfTheStruct) {
  Settings settings;
  for (const SettingRow& row : settings_table()) {
    row.assign(settings, row, row.default_value);
  }
  EXPECT_EQ(settings, Settings{});
}

TEST(Lists, TakeNoneAndAll) {
  EXPECT_EQ(parse("downshift_lowering.force_lower = ALL").settings.force_lower, all_features);
  for (const std::string name : {"force_lower", "hide", "passes", "checks", "only_shaders"}) {
    EXPECT_EQ(parse("downshift_lowering." + name + " = None").settings, Settings{}) << name;
  }
  const Source above = {.assignments = {{"hide", "none", "a test"}}};
  EXPECT_TRUE(resolve(std::array{above, from_file_text("downshift_lowering.hide = int8", "file")})
                  .settings.hide.empty());
}

TEST(Hide, TakesVulkansOwnNamesAndSuggestsTheNearest) {
  const Settings settings =
      parse("downshift_lowering.hide = int8, vk_khr_RAY_query, geometryshader").settings;
  EXPECT_EQ(settings.hide, FeatureSet{Feature::int8});
  EXPECT_THAT(settings.hidden_names, ElementsAre("VK_KHR_ray_query", "geometryShader"));
  EXPECT_THAT([] { parse("downshift_lowering.hide = shaderClipDistances"); },
              ThrowsMessage<SettingError>(HasSubstr("the nearest is shaderClipDistance.")));
  EXPECT_THAT([] { parse("downshift_lowering.hide = VK_EXT_ray_query"); },
              ThrowsMessage<SettingError>(HasSubstr("the nearest is VK_KHR_ray_query.")));
}

TEST(PlainProfile, SaysWhatItCoversUnlessImitateIsSet) {
  const std::string profile = "downshift_lowering.profile = swiftshader\n";
  EXPECT_THAT(parse(profile).warnings, ElementsAre(HasSubstr("`imitate = all`")));
  EXPECT_THAT(parse(profile + "downshift_lowering.imitate = shaders").warnings, IsEmpty());
  EXPECT_THAT(parse(profile + "downshift_lowering.imitate = all").warnings, IsEmpty());
  EXPECT_THAT(parse("downshift_lowering.imitate = all").warnings,
              ElementsAre(HasSubstr("ignored")));
}

TEST(SettingsFile, ReadsListsAsPeopleTypeThem) {
  for (const char* text : {
           "downshift_lowering.hide=subgroup_vote,subgroup_quad",
           "\uFEFFdownshift_lowering.hide = subgroup_vote,subgroup_quad\r\n",
           "# note\rdownshift_lowering.hide = subgroup_vote:subgroup_quad\r",
           "\tDownshift_Lowering.HIDE\t= Subgroup_Vote  SUBGROUP_QUAD # note\n",
           "downshift_lowering.hide = subgroup_vote; subgroup_quad;",
           "downshift_lowering.hide\u00A0=\u00A0subgroup_vote,subgroup_quad\u00A0 ",
           "downshift_lowering.hide = \"subgroup_vote, subgroup_quad\" # it's a note",
           "downshift_lowering.hide = 'subgroup_vote', 'subgroup_quad'",
           "downshift_lowering.hide = x\ndownshift_lowering.hide = subgroup_vote subgroup_quad",
           "khronos_validation.hide = x\ndownshift_lowering.hide = subgroup_vote,subgroup_quad",
       }) {
    const auto [settings, warnings] = parse(text);
    EXPECT_EQ(settings.hide, vote_and_quad) << text;
    EXPECT_THAT(warnings, IsEmpty()) << text;
  }
}

TEST(SettingsFile, KeepsPathsWhole) {
  EXPECT_EQ(parse("downshift_lowering.dump_dir = /A b,c;d=e # note").settings.dump_dir,
            "/A b,c;d=e");
  EXPECT_EQ(parse("downshift_lowering.dump_dir = \"/run #2\" # note").settings.dump_dir, "/run #2");
}

TEST(SettingsFile, ReadsBooleans) {
  for (const std::string value : {"TRUE", "on", "Yes", "1", "2", "\"true\""}) {
    EXPECT_TRUE(parse("downshift_lowering.validate = " + value).settings.validate) << value;
  }
  for (const std::string value : {"False", "OFF", "no", "0", ""}) {
    EXPECT_FALSE(parse("downshift_lowering.validate = " + value).settings.validate) << value;
  }
}

TEST(SettingsFile, WarnsOfUnknownKeysWithLineAndNearestName) {
  for (const std::string key : {"downshift_lowering.force-lowr", "downshift.force_lower",
                                "downshfit_lowering.force_lower", "force_lower"}) {
    const auto [settings, warnings] = parse("\r\n\r\n" + key + " = subgroup_vote");
    EXPECT_TRUE(settings.force_lower.empty());
    EXPECT_THAT(warnings, ElementsAre(AllOf(HasSubstr("file:3"), HasSubstr(key),
                                            HasSubstr("is downshift_lowering.force_lower"))));
  }
}

TEST(SettingsFile, WarnsOfLinesThatAreNotAssignments) {
  EXPECT_THAT(parse("downshift_lowering.hide: subgroup_vote").warnings,
              ElementsAre(HasSubstr("key = value")));
  EXPECT_THAT(parse("downshift_lowering.hide = subgroup_vote,\n  subgroup_quad").warnings,
              ElementsAre(HasSubstr("file:2")));
}

TEST(SettingsFile, RefusesWhatItCannotUnderstand) {
  const auto refusal = [](auto... parts) {
    return ThrowsMessage<SettingError>(AllOf(HasSubstr("file"), HasSubstr(parts)...));
  };
  EXPECT_THAT([] { parse("\ndownshift_lowering.hide = subgroup_vote, subgroup_qaud"); },
              refusal(":2", "'subgroup_qaud'", "nearest is subgroup_quad", "subgroup_rotate"));
  EXPECT_THAT([] { parse("downshift_lowering.validate = maybe"); }, refusal("true, false"));
  EXPECT_THAT([] { parse("downshift_lowering.log_level = loud"); }, refusal("warning, info"));
  EXPECT_THAT([] { parse("downshift_lowering.dump_dir = \"a"); }, refusal("never closed"));
  EXPECT_THAT([] { parse(std::string_view("\xFF\xFE#\0", 4)); }, refusal("UTF-16"));
}

TEST(SettingsFile, RefusesPassesThatUndoEachOther) {
  EXPECT_THAT([] { parse("downshift_lowering.passes = local_index_from_id, local_id_from_index"); },
              ThrowsMessage<SettingError>(
                  HasSubstr("local_id_from_index and local_index_from_id undo each other")));
}

TEST(SettingsFile, IsSoughtInKhronosOrder) {
  const test::TemporaryFolder home;
  const test::TemporaryFolder named;
  const auto write = [](const std::filesystem::path& folder, const std::string& value) {
    std::filesystem::create_directories(folder);
    test::write_text(folder / "vk_layer_settings.txt", "downshift_lowering.dump_dir = " + value);
  };
  const auto read = [](const base::Environment& environment) {
    return resolve(std::array{from_file(environment)});
  };
  base::Environment environment = {{"HOME", home.path()}, {"VK_LAYER_SETTINGS_PATH", "absent"}};

  write(".", "working");
  EXPECT_EQ(read(environment).settings.dump_dir, "working");
  EXPECT_THAT(read(environment).warnings, ElementsAre(HasSubstr("absent does not exist")));

  write(named.path(), "~/named");
  for (const auto& path : {named.path(), named.path() / "vk_layer_settings.txt"}) {
    environment["VK_LAYER_SETTINGS_PATH"] = path;
    EXPECT_EQ(read(environment).settings.dump_dir, home.path() / "named");
  }

  write(home.path() / ".local/share/vulkan/settings.d", "home");
  EXPECT_EQ(read(environment).settings.dump_dir, "home");
  EXPECT_THAT(read(environment).warnings, ElementsAre(HasSubstr("is ignored")));

  write(named.path() / "vulkan/settings.d", "data");
  environment["XDG_DATA_HOME"] = named.path();
  EXPECT_EQ(read(environment).settings.dump_dir, "data");
  std::filesystem::remove("vk_layer_settings.txt");
}

TEST(SettingsEnvironment, PrefersTheShortSpellingAndWarnsOfTypos) {
  const auto [settings, warnings] = resolve(std::array{from_environment({
      {"VK_DOWNSHIFT_DUMP_DIR", "short"},
      {"VK_DOWNSHIFT_LOWERING_DUMP_DIR", "long"},
      {"VK_DOWNSHIFT_LOWERING_LOG_FILE", "long"},
      {"VK_LOWERING_LOG_FILE", "vendorless"},
      {"VK_LOWERING_VALIDATE", "1"},
      {"VK_DOWNSHIFT_HIDDEN", "subgroup_vote"},
      {"VK_LOG_LEVEL", "another layer's"},
  })});
  EXPECT_EQ(settings, (Settings{.validate = true,
                                .log_file = "long",
                                .dump_dir = "short",
                                .spelling = Spelling::variable}));
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("nearest is VK_DOWNSHIFT_HIDE")));
}

TEST(SettingsApi, TakesTheFirstEntryForThisLayer) {
  const char* layer = "VK_LAYER_DOWNSHIFT_lowering";
  const std::array names = {"subgroup_vote", "subgroup_quad"};
  const VkBool32 yes = VK_TRUE;
  const auto entries = std::to_array<VkLayerSettingEXT>({
      {"VK_LAYER_other", "hide", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &yes},
      {layer, "hide", VK_LAYER_SETTING_TYPE_STRING_EXT, 2, &names},
      {layer, "hide", VK_LAYER_SETTING_TYPE_STRING_EXT, 1, &names},
      {layer, "validate", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &yes},
  });
  constexpr VkStructureType type = VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT;
  const VkLayerSettingsCreateInfoEXT second = {type, nullptr, 2, &entries[2]};
  const VkLayerSettingsCreateInfoEXT first = {type, &second, 2, entries.data()};
  EXPECT_EQ(resolve(std::array{from_create_info(&first)}).settings,
            (Settings{.hide = vote_and_quad, .validate = true}));
}

TEST(Settings, EachComesFromTheFirstSourceThatGivesIt) {
  const std::array sources = {
      Source{.assignments = {{"dump_dir", "first"}, {"log_file", ""}}},
      Source{.assignments = {{"dump_dir", "second"}, {"log_file", "second"}}}};
  EXPECT_EQ(resolve(sources).settings, (Settings{.log_file = "second", .dump_dir = "first"}));
}

}  // namespace
}  // namespace downshift::plan
