#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/cli/command.h"
#include "tests/support/environment.h"

namespace downshift::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class CheckCommand : public testing::Test {
 protected:
  CheckCommand() { std::filesystem::create_directories(folder.path() / "deep"); }

  // With the source and its lines.
  void add(const std::string& name, const std::string& code) const {
    const std::string source = folder.path() / (name + ".comp");
    write_text(source, "#version 460\n" + code);
    const Finished compiled =
        run_program({require_installed(DOWNSHIFT_GLSLANG, "DOWNSHIFT_GLSLANG"), "-g",
                     "--target-env", "vulkan1.0", source, "-o", folder.path() / (name + ".spv")});
    ASSERT_EQ(compiled.status, 0) << compiled.out;
  }

  void add_one_of_each() const {
    add("plain", "void main() {}");
    add("deep/doubles", "layout(binding = 0) buffer B { double d; };\nvoid main() {\n  d *= d;\n}");
    add("pushes",
        "layout(push_constant) uniform P { vec4 v[16]; };\n"
        "layout(binding = 0) buffer B { vec4 o; };\nvoid main() { o = v[15]; /* <i> */ }");
  }

  Finished check(std::vector<std::string> options = {"--profiles=swiftshader"}) const {
    options.insert(options.begin(), {"check", folder.path()});
    return downshift(options, {{"VK_DRIVER_FILES", "/absent.json"}});
  }

  TemporaryFolder folder;
};

TEST_F(CheckCommand, PassesWhatRunsOnEveryPreset) {
  add("plain", "void main() {}");
  const Finished finished = check({});
  EXPECT_EQ(finished.status, 0) << finished.out;
  EXPECT_THAT(finished.out,
              AllOf(HasSubstr("raspberry-pi-4"), HasSubstr("can run unchanged on all")));
  EXPECT_EQ(finished.err, "");
}

TEST_F(CheckCommand, SortsShadersAndCountsEachCause) {
  add_one_of_each();
  const Finished finished = check({"--profiles=swiftshader", "--html=page.html"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out,
              AllOf(ContainsRegex("runs +[^ ]*/plain.spv"),
                    ContainsRegex("with Downshift +[^ ]*/doubles.spv"),
                    ContainsRegex("cannot run +[^ ]*/pushes.spv"),
                    HasSubstr("shaderFloat64: 1 shader needs Downshift on swiftshader"),
                    HasSubstr("maxPushConstantsSize: 1 shader cannot run on swiftshader")));
  EXPECT_THAT(read_text("page.html"),
              AllOf(HasSubstr("<h1>2 of 3 shaders cannot run"), ContainsRegex("<mark>.*d \\*= d;"),
                    Not(HasSubstr("<i>"))));
}

TEST_F(CheckCommand, WritesJsonAndSarif) {
  add_one_of_each();
  const auto json =
      nlohmann::json::parse(check({"--profiles=swiftshader", "--json", "--sarif=out.sarif"}).out);
  EXPECT_EQ(json.at("passed"), false);
  EXPECT_EQ(json.at("shaders").at(0).at("devices").at("swiftshader").at("runs"), "with_downshift");
  EXPECT_EQ(json.at("causes").at(0).at("name"), "maxPushConstantsSize");

  const auto results = nlohmann::json::parse(read_text("out.sarif")).at("runs").at(0).at("results");
  ASSERT_EQ(results.size(), 2u);
  EXPECT_EQ(results.at(1).at("ruleId"), "shaderFloat64");
  EXPECT_EQ(results.at(1).at("locations").at(0).at("physicalLocation").at("region").at("startLine"),
            4);
}

TEST_F(CheckCommand, SaysWhatDependsOnSpecialization) {
  add("sized", "layout(local_size_x = 8, local_size_x_id = 0) in;\nvoid main() {}");
  const Finished finished = check();
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.out, AllOf(HasSubstr("runs?"), HasSubstr("depends on specialization")));
}

TEST_F(CheckCommand, ReportsADamagedFileAndGoesOn) {
  add("plain", "void main() {}");
  write_text(folder.path() / "cut.spv", read_text(folder.path() / "plain.spv").substr(0, 100));
  write_text(folder.path() / "empty.SPV", "");
  const Finished finished = check();
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out,
              AllOf(HasSubstr("cut.spv is not valid SPIR-V"), HasSubstr("it is empty"),
                    ContainsRegex("runs +[^ ]*/plain.spv")));
}

TEST_F(CheckCommand, TakesOnlyTheOriginalsOfADump) {
  downshift({"run", "--dump-dir", folder.path(), "--", evaluate, "subgroupClusteredAdd(i, 2)"});
  EXPECT_THAT(check().out, AllOf(HasSubstr("1 of 1 shader cannot"), Not(HasSubstr("lowered"))));
}

TEST_F(CheckCommand, TakesFindingNothingForMisuse) {
  const Finished finished = check();
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("no SPIR-V module"));
  add("plain", "void main() {}");
  EXPECT_EQ(check({"absent.spv"}).status, 2);
  EXPECT_EQ(check({"--profiles=mali-g75"}).status, 2);
}

}  // namespace
}  // namespace downshift::test
