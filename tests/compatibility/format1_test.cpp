// Files that users may have stored. Commit 44e8dee wrote those in format1/: never regenerate them.
// The filled settings file and the replacement were then edited, as a user would.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "tests/support/gpu.h"
#include "tests/support/process.h"

namespace downshift::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<json> json_lines_of(const fs::path& file) {
  const std::string text = read_text(file);
  std::vector<json> lines;
  for (const std::string_view line : base::split(text, "\n")) {
    lines.push_back(json::parse(line));
  }
  return lines;
}

class Format1 : public testing::Test {
 protected:
  Format1() {
    fs::remove_all("format1");
    fs::copy(fs::path(DOWNSHIFT_STORED_DIR) / "format1", "format1", fs::copy_options::recursive);
  }
  ~Format1() override { fs::remove("vk_layer_settings.txt"); }

  // Runs the stored shader with nothing but a stored settings file.
  static Words run_with(const std::string& settings) {
    fs::copy("format1/" + settings + "/vk_layer_settings.txt", ".");
    const runtime::Instance instance(
        {.layers = {{downshift_layer}, {validation_layer}},
         .on_message = [](std::string_view message) {
           EXPECT_THAT(message, HasSubstr("profile"));  // It says what a profile does not cover.
         }});
    const runtime::Device device(instance);
    const runtime::Buffer out(device, 4 * sizeof(uint32_t));
    runtime::Kernel(device, {read_words("format1/pairs.spv")}, {.buffers = {out, out}}).dispatch();
    return out.read();
  }

  static json device_under(const std::string& profile) {
    const Finished info = run_program({DOWNSHIFT_COMMAND, "info", "--json", "--profile", profile});
    EXPECT_EQ(info.status, 0) << info.err;
    return json::parse(info.out).at("devices").at(0);
  }
};

TEST_F(Format1, DefaultSettingsChangeNothing) {
  EXPECT_THAT(run_with("defaults"), ElementsAre(101, 101, 105, 105));
}

TEST_F(Format1, EverySettingWorksAndReportsKeepTheirMembers) {
  // The profile lacks clustered operations, and `force_lower` is what presents them anyway.
  EXPECT_THAT(run_with("filled"), ElementsAre(201, 201, 205, 205));
  EXPECT_TRUE(fs::exists("dumps/ae6cf6612b80c2d3.original.spv"));
  EXPECT_THAT(read_text("log.txt"), HasSubstr("ae6cf6612b80c2d3"));

  std::map<std::string, json> written;
  for (const json& line : json_lines_of("report.jsonl")) {
    written[line.at("record")] = line;
  }
  EXPECT_EQ(written["plan"]["subgroup_size"], 8);
  EXPECT_EQ(written["plan"]["features"]["subgroup_vote"]["status"], "emulated");
  EXPECT_EQ(written["shader"]["hash"], "ae6cf6612b80c2d3");
  for (const json& stored : json_lines_of("format1/report.jsonl")) {
    const json& fresh = written.at(stored.at("record"));
    EXPECT_EQ(fresh.at("version"), 1);
    for (const auto& [name, value] : stored.items()) {
      EXPECT_STREQ(fresh.value(name, json()).type_name(), value.type_name()) << name;
    }
  }
}

TEST_F(Format1, AReportBecomesAPage) {
  const Finished made =
      run_program({DOWNSHIFT_COMMAND, "report", "format1/report.jsonl", "-o", "page.html"});
  EXPECT_EQ(made.status, 0);
  EXPECT_THAT(made.err, testing::MatchesRegex("[^\n]*is not in the dump[^\n]*\n"));
  EXPECT_THAT(read_text("page.html"),
              testing::AllOf(HasSubstr("24d52e3ca4affc42"), HasSubstr("wider_subgroups")));
}

TEST_F(Format1, ProfilesAndPresetsKeepTheirMeaning) {
  std::vector<std::string> presets;
  for (const json& stored : json_lines_of("format1/presets.jsonl")) {
    presets.push_back(stored.at("preset"));
    const json fresh = device_under(presets.back());
    json overlaid = fresh;
    overlaid.merge_patch(stored.at("device"));
    EXPECT_EQ(json::diff(overlaid, fresh).dump(), "[]") << presets.back();
    if (presets.back() == "swiftshader") {
      json from_file = device_under("format1/profile.json");
      overlaid = from_file;
      overlaid.merge_patch(stored.at("device"));
      EXPECT_EQ(json::diff(overlaid, from_file).dump(), "[]");
    }
  }
  EXPECT_THAT(presets, Contains("swiftshader"));
}

}  // namespace
}  // namespace downshift::test
