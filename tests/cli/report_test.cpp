#include <gmock/gmock.h>

#include "cli/page/diff.h"
#include "passes/ir/binary/tools.h"
#include "tests/cli/command.h"
#include "tests/support/files.h"
#include "tests/support/random.h"

namespace downshift::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

using Text = std::vector<std::string_view>;

TEST(Diff, CoversBothTextsAndKeepsEveryLineThatOnlyOthersCameBetween) {
  constexpr std::string_view alphabet = "abcdefghijklmnopqrstuvwxyz";
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    Text before;
    Text after;
    size_t kept = 0;
    for (size_t i = 0; i < random.below(60) && i < alphabet.size(); ++i) {
      before.push_back(alphabet.substr(i, 1));
      after.insert(after.end(), random.below(3), "new");
      if (!random.one_in(4)) {
        after.push_back(before.back());
        ++kept;
      }
    }
    const bool is_shuffled = random.one_in(3) && !after.empty();
    if (is_shuffled) {
      std::ranges::rotate(after, after.begin() + random.below(after.size()));
    }

    Text seen_before;
    Text seen_after;
    size_t same = 0;
    for (const cli::Hunk& hunk : cli::diff(before, after)) {
      EXPECT_EQ(hunk.is_same, std::ranges::equal(hunk.before, hunk.after));
      seen_before.insert(seen_before.end(), hunk.before.begin(), hunk.before.end());
      seen_after.insert(seen_after.end(), hunk.after.begin(), hunk.after.end());
      same += hunk.is_same ? hunk.before.size() : 0;
    }
    EXPECT_EQ(seen_before, before);
    EXPECT_EQ(seen_after, after);
    EXPECT_GE(same * (is_shuffled ? 2 : 1), kept);
  }
}

class Page : public testing::Test {
 protected:
  std::string page(std::vector<std::string> options = {}) {
    options.insert(options.begin(), {"report", report, "-o", html});
    finished = downshift(options);
    return finished.status == 0 ? read_text(html) : "";
  }

  TemporaryFolder folder;
  std::string report = folder.path() / "report.jsonl";
  std::string dump = folder.path() / "dump";
  std::string html = folder.path() / "report.html";
  Finished finished;
};

TEST_F(Page, ShowsThePlanAndEachShaderBeforeAndAfter) {
  downshift({"run", "--report-file", report, "--dump-dir", dump, "--", evaluate,
             "subgroupClusteredAdd(i, 2)", "i", "i"});
  const auto shows_the_change =
      AllOf(ContainsRegex("<pre class=gone>[^<]*ClusteredReduce"),
            ContainsRegex("<pre class=new>[^<]*OpGroupNonUniformShuffle"));
  EXPECT_THAT(page(), AllOf(HasSubstr("SwiftShader"), HasSubstr("emulated: the driver lacks it"),
                            shows_the_change, HasSubstr("2 times"), Not(HasSubstr("shader2"))));
  EXPECT_EQ(finished.err, "");

  fs::rename(dump, dump + " moved");
  EXPECT_THAT(page(), HasSubstr("is not in the dump"));
  EXPECT_THAT(finished.err, HasSubstr("the code of 2 shaders is not in the dump"));
  EXPECT_THAT(page({"--dump-dir", dump + " moved"}), shows_the_change);
}

TEST_F(Page, KeepsNamesAsText) {
  const std::string shader = folder.path() / "in.spv";
  write_words(shader, ir::assemble(R"(
               OpCapability Shader
               OpCapability GroupNonUniformVote
               OpMemoryModel Logical GLSL450
               OpEntryPoint GLCompute %main "<i>entry&amp;"
               OpExecutionMode %main LocalSize 1 1 1
       %file = OpString "</pre><i>file"
               OpSource GLSL 450 %file
       %void = OpTypeVoid
       %type = OpTypeFunction %void
       %main = OpFunction %void None %type
      %entry = OpLabel
               OpReturn
               OpFunctionEnd)",
                                   0x10300));
  downshift({"lower", shader, "-o", shader, "--force-lower=subgroup_vote", "--report-file", report,
             "--dump-dir", dump});
  EXPECT_THAT(page(), AllOf(HasSubstr("&lt;/pre&gt;&lt;i&gt;file, compute &lt;i&gt;entry&amp;amp;"),
                            HasSubstr("Before and after"), Not(HasSubstr("<i>"))));
}

TEST_F(Page, LeavesOutALineThatACrashCutShort) {
  downshift({"run", "--report-file", report, "--", evaluate, "i", "i + 1"});
  const std::string whole = read_text(report);
  write_text(report, whole.substr(0, whole.size() - 20));
  EXPECT_THAT(page(), AllOf(HasSubstr("shader0"), Not(HasSubstr("shader1"))));
  EXPECT_THAT(finished.err, HasSubstr("left out line 4"));
}

TEST_F(Page, RefusesWhatIsNoReport) {
  for (const auto& [contents, cause] : std::map<std::string, std::string>{
           {"", "it is empty"},
           {"downshift: info: a log\n", "line 1"},
           {R"({"version":9,"record":"plan"})", "its version is 9"}}) {
    write_text(report, contents);
    page();
    EXPECT_EQ(finished.status, 1);
    EXPECT_THAT(finished.err, AllOf(HasSubstr(report), HasSubstr(cause)));
    EXPECT_FALSE(fs::exists(html));
  }
}

}  // namespace
}  // namespace downshift::test
