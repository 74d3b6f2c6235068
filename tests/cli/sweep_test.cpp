#include <gmock/gmock.h>

#include <csignal>

#include "tests/cli/command.h"
#include "tests/support/files.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

Finished sweep_script(std::vector<std::string> options, const std::string& script) {
  options.insert(options.begin(), {"sweep", "--sizes=2,4"});
  return downshift(with_script(options, script));
}

// A process that has been killed takes a moment to go.
bool ends_soon(const std::string& process) {
  const std::string wait = R"(while grep -qs '^State:.[^Z]' /proc/$0/status; do sleep 0.1; done)";
  return run_program({"timeout", "20", "sh", "-c", wait, process}).status == 0;
}

TEST(Sweep, TriesEverySizeAndSucceedsIfAllAgree) {
  const Finished finished =
      downshift({"sweep", "--", evaluate, "subgroupAdd(1) / gl_SubgroupSize"});
  EXPECT_EQ(finished.status, 0) << finished.out << finished.err;
  EXPECT_THAT(finished.out, AllOf(ContainsRegex("1 lane +A +exit 0"), ContainsRegex("128 lanes +A"),
                                  HasSubstr("All 8 runs agree.")));
  EXPECT_THAT(finished.err, HasSubstr("[8/8] 128 lanes ... exit 0"));
}

TEST(Sweep, ShowsWhichRunsDifferAndHowToSeeIt) {
  const Finished finished = downshift({"sweep", "--sizes", "2,4", "--sizes=8", "--", evaluate,
                                       "7 /* it's $HOME */", "min(subgroupAdd(1), 4)"});
  EXPECT_EQ(finished.status, 1);
  ASSERT_THAT(finished.out,
              AllOf(ContainsRegex("2 lanes +B +exit 0"), ContainsRegex("4 lanes +A"),
                    ContainsRegex("8 lanes +A"), HasSubstr("differs at line 2"),
                    ContainsRegex("1 of 2\n  [0-9a-f]{16}  compute main  subgroup_arithmetic\n")));
  EXPECT_EQ(run_suggested(finished.out, "To see both", 1).out, "7\n4\n");
  EXPECT_EQ(run_suggested(finished.out, "To see both", 2).out, "7\n2\n");
}

TEST(Sweep, TriesProfilesAndPassesOnTheLayersRefusal) {
  const Finished finished = downshift(
      {"sweep", "--profiles=swiftshader,apple-m1", "--", evaluate, "subgroupClusteredAdd(i, 2)"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out,
              AllOf(ContainsRegex("swiftshader +B +exit 1"), ContainsRegex("apple-m1 +A +exit 0"),
                    HasSubstr("run --profile swiftshader --")));
  EXPECT_THAT(finished.err, ContainsRegex("downshift: error: shader .*Clustered"));
}

// The driver's own size, 4, is wrong too, and in another shader.
TEST(Sweep, PrintsTheBisectionOfThatVeryDifference) {
  const std::vector<std::string> program = {"--", evaluate, "min(subgroupAdd(1), 8)",
                                            "min(subgroupAdd(1), 16)"};
  const auto bisection_of = [&](const char* sizes) {
    std::vector<std::string> arguments = {"sweep", sizes};
    arguments.insert(arguments.end(), program.begin(), program.end());
    return run_suggested(downshift(arguments).out, "To find the shader").out;
  };
  const std::string between_others = bisection_of("--sizes=16,8");
  EXPECT_THAT(between_others,
              AllOf(HasSubstr("this shader:"), HasSubstr("differs at line 2, by 8")));
  EXPECT_EQ(run_suggested(between_others, "Leaving it out").out, "8\n16\n");
  EXPECT_THAT(bisection_of("--sizes=16,4"),
              AllOf(HasSubstr("this shader:"), HasSubstr("differs at line 1, by 4")));
}

TEST(Sweep, NamesTheQuirksThatChangeTheOutcome) {
  const Finished finished = downshift({"sweep", "--quirks=all", "--jobs=2", "--", evaluate, "i",
                                       "isnan(uintBitsToFloat(0x7fc00000 + i))"});
  EXPECT_EQ(finished.status, 1);
  ASSERT_THAT(finished.out,
              AllOf(HasSubstr("Quirks that change the outcome: fast_math.\n"),
                    ContainsRegex("no quirks +A"), ContainsRegex("reverse_order +A")));
  EXPECT_THAT(run_suggested(finished.out, "To find the shader").out,
              AllOf(HasSubstr("The cause is fast_math:"), HasSubstr("differs at line 2")));
}

TEST(Sweep, TakesACrashForADifference) {
  const Finished finished =
      sweep_script({}, "[ $VK_DOWNSHIFT_SUBGROUP_SIZE = 4 ] || { echo oops >&2; kill -USR1 $$; }");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out, AllOf(ContainsRegex("2 lanes +B +SIGUSR1"), HasSubstr("    oops\n")));
}

TEST(Sweep, ComparesNamedFilesInsteadAndLeavesThemAsTheyWere) {
  write_text("old", "kept");
  EXPECT_EQ(sweep_script({"--compare=new", "--compare=old"}, "echo $$; echo a >>new; echo b >>old")
                .status,
            0);
  EXPECT_FALSE(fs::exists("new"));
  EXPECT_EQ(read_text("old"), "kept");

  const Finished differs = sweep_script({"--compare=new"}, "echo $VK_DOWNSHIFT_SUBGROUP_SIZE >new");
  EXPECT_EQ(differs.status, 1);
  EXPECT_THAT(differs.out, HasSubstr("new differs at line 1"));

  const Finished stale = sweep_script({"--compare=old"}, "true");
  EXPECT_EQ(stale.status, 1);
  EXPECT_THAT(stale.out, HasSubstr("No run wrote old"));
}

TEST(Sweep, SaysWhenTheProgramDiffersFromItself) {
  const Finished finished = sweep_script({}, "echo $$");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out, AllOf(HasSubstr("differs from itself"), Not(HasSubstr("To see both"))));
}

TEST(Sweep, SaysWhenTheProgramNeverLoadedTheLayer) {
  const Finished finished = downshift({"sweep", "--", "env", "-u", "VK_INSTANCE_LAYERS", evaluate});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out, HasSubstr("never loaded the layer"));
  EXPECT_THAT(downshift({"sweep", "--", "absent"}).err, HasSubstr("cannot run 'absent'"));
}

TEST(Sweep, StopsARunAndItsChildrenAtTheTimeout) {
  const Finished finished = downshift({"sweep", "--sizes=4", "--timeout=2", "--", "sh", "-c",
                                       "sleep 100 & printf $! >child; wait"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, HasSubstr("4 lanes ... timeout"));
  EXPECT_TRUE(ends_soon(read_text("child")));
}

TEST(Sweep, TidiesUpWhenItIsInterrupted) {
  const TemporaryFolder temporary;
  const Finished finished = downshift({"sweep", "--compare=result", "--", "sh", "-c",
                                       "printf $$ | tee child >result; kill $PPID; exec sleep 100"},
                                      {{"TMPDIR", temporary.path()}});
  EXPECT_EQ(finished.status, 128 + SIGTERM);
  EXPECT_TRUE(ends_soon(read_text("child")));
  EXPECT_FALSE(fs::exists("result"));
  EXPECT_TRUE(fs::is_empty(temporary.path()));
}

TEST(Sweep, KeepsEachRunsRecordsAndShadersForOnePage) {
  downshift({"sweep", "--sizes=1,2", "--report-file=sweep/report", "--dump-dir=sweep", "--",
             evaluate, "subgroupAdd(1) / gl_SubgroupSize"});
  EXPECT_EQ(downshift({"report", "sweep/report", "-o", "page.html"}).err, "");
  EXPECT_EQ(count_occurrences(read_text("page.html"), "Before and after"), 2u);
}

}  // namespace
}  // namespace downshift::test
