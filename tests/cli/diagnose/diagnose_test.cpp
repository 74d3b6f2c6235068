#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/environment.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace downshift::test {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using Arguments = std::vector<std::string>;

constexpr const char* sound = "outputs[i] = table[i % 2];";
constexpr const char* wild = "outputs[i] = table[i];";
constexpr const char* racy = "tile[i] = i; outputs[i] = tile[3 - i];";

Finished diagnose(const Arguments& options, const Arguments& statements) {
  Arguments command = {DOWNSHIFT_COMMAND, "diagnose"};
  command.insert(command.end(), options.begin(), options.end());
  command.insert(command.end(), {"--", DOWNSHIFT_RUN_STATEMENTS});
  command.insert(command.end(), statements.begin(), statements.end());
  return run_program(command);
}

TEST(Diagnose, PassesASoundProgram) {
  const Finished finished = diagnose({}, {sound});
  EXPECT_EQ(finished.status, 0) << finished.err;
  EXPECT_EQ(finished.out, "ran a shader\nNo findings in 1 shader.\n");
}

TEST(Diagnose, NamesEachLineOnceAndFails) {
  const Finished finished = diagnose({}, {wild, sound, racy, std::string(wild) + "outputs[i]++;"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out,
              AllOf(HasSubstr("\ndownshift: finding: shader.glsl:6: bounds: invocation "),
                    HasSubstr("\ndownshift: finding: shader.glsl:6: races: invocation "),
                    HasSubstr(" and 1 more, 4 times."),
                    EndsWith("2 findings (bounds: 1, races: 1) in 3 of 4 shaders.\n")));
  EXPECT_THAT(finished.err, Not(HasSubstr("finding:")));
}

TEST(Diagnose, RunsOnlyTheChecksThatAreNamed) {
  EXPECT_EQ(diagnose({"--checks=bounds"}, {racy}).status, 0);
}

TEST(Diagnose, KeepsTheFindingsOfAProgramThatDies) {
  const Finished finished = diagnose({}, {wild, "kill"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out, AllOf(HasSubstr(":6: bounds: "), HasSubstr("the program failed")));
  EXPECT_EQ(diagnose({}, {sound, "kill"}).status, 1);
}

TEST(Diagnose, FailsIfNothingWasChecked) {
  const Finished without_shaders = diagnose({}, {});
  EXPECT_EQ(without_shaders.status, 1);
  EXPECT_THAT(without_shaders.out, HasSubstr("no shader passed through the layer"));

  const Finished left_out = diagnose({"--only-shaders=Blur"}, {sound});
  EXPECT_EQ(left_out.status, 1);
  EXPECT_THAT(left_out.out, HasSubstr("no shader was checked"));
  EXPECT_THAT(left_out.err, HasSubstr("`--only-shaders`: no shader was named 'Blur'"));
}

TEST(Diagnose, WritesJsonAndSarifWithSuppressions) {
  const TemporaryFolder folder;
  const std::string known = folder.path() / "known.txt";
  const std::string sarif = folder.path() / "out.sarif";
  write_text(known, "check=bounds file=shader.glsl line=6\n");
  const Finished finished =
      diagnose({"--json", "--sarif", sarif, "--suppressions", known}, {wild, racy});
  EXPECT_EQ(finished.status, 1);

  const json result = json::parse(finished.out);
  EXPECT_EQ(result.at("passed"), false);
  EXPECT_EQ(result.at("shaders_checked"), 2);
  EXPECT_EQ(result.at("/findings/0/check"_json_pointer), "races");
  EXPECT_EQ(result.at("/findings/0/related/line"_json_pointer), 6);
  EXPECT_EQ(result.at("/suppressed/0/count"_json_pointer), 2);

  const json results = json::parse(read_text(sarif)).at("/runs/0/results"_json_pointer);
  ASSERT_EQ(results.size(), 2U);
  const json place = results.at("/0/locations/0/physicalLocation"_json_pointer);
  EXPECT_EQ(place.at("/artifactLocation/uri"_json_pointer), "shader.glsl");
  EXPECT_EQ(place.at("/region/startLine"_json_pointer), 6);
  EXPECT_EQ(results.at("/0/suppressions"_json_pointer).size(), 0U);
  EXPECT_EQ(results.at("/1/suppressions"_json_pointer).size(), 1U);

  const Finished excused = diagnose({"--suppressions", known}, {wild});
  EXPECT_EQ(excused.status, 0);
  EXPECT_THAT(excused.out, EndsWith("No findings in 1 shader; 1 suppressed.\n"));
}

TEST(Diagnose, RefusesMisuseBeforeItRunsTheProgram) {
  for (const Arguments& options :
       {Arguments{"--suppressions=absent.txt"}, Arguments{"--sarif=absent/out.sarif"},
        Arguments{"--json", "--sarif=-"}}) {
    const Finished finished = diagnose(options, {sound});
    EXPECT_EQ(finished.status, 2) << options.front();
    EXPECT_THAT(finished.out + finished.err, Not(HasSubstr("ran a shader")));
  }
}

TEST(Diagnose, IsNotNeededForFindingsToReachTheLog) {
  const Finished finished =
      run_program({DOWNSHIFT_RUN_STATEMENTS, wild, "kill"},
                  {{"VK_INSTANCE_LAYERS", downshift_layer}, {"VK_DOWNSHIFT_CHECKS", "all"}});
  EXPECT_THAT(finished.err, testing::StartsWith("downshift: finding: shader.glsl:6: bounds: "));
}

}  // namespace
}  // namespace downshift::test
