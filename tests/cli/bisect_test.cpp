#include <gmock/gmock.h>

#include "cli/bisect/minimize.h"
#include "tests/cli/command.h"
#include "tests/support/random.h"

namespace downshift::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// Correct in any order, but 1e8 absorbs the small terms that reach it one at a time.
constexpr const char* order_dependent =
    "subgroupMax(subgroupExclusiveAdd(i == 0 ? 1e8 : 3.0)) - 1e8";

// As the log tells it.
std::string hash_of(const std::string& expression) {
  const std::string log = downshift({"run", "--log-level=debug", "--", evaluate, expression}).err;
  return log.substr(log.find(": shader ") + 9, 16);
}

TEST(Minimize, FindsExactlyTheGuiltyInFewQuestions) {
  Random random(1);
  cli::Suspects all;
  for (int i = 1000; i < 1256; ++i) {
    all.push_back(std::to_string(i));
  }
  for (size_t round = 0; round < 30; ++round) {
    std::set<std::string> guilty;
    while (guilty.size() <= round % 3) {
      guilty.insert(random.among(all));
    }
    size_t questions = 0;
    const cli::Suspects found = cli::minimize(all, [&](const cli::Suspects& some) {
      ++questions;
      return std::ranges::includes(std::set(some.begin(), some.end()), guilty);
    });
    EXPECT_THAT(found, testing::UnorderedElementsAreArray(guilty));
    EXPECT_LE(questions, 16 * guilty.size());
  }
}

TEST(Bisect, FindsTheShaderAndThenTheFeature) {
  const Finished finished =
      downshift({"bisect", "--force-lower=subgroup_vote,subgroup_arithmetic", "--", evaluate,
                 "subgroupAdd(i)", order_dependent, "subgroupAny(i == 1)"},
                {{"VK_DOWNSHIFT_PASSES", "subgroup_scalarize"}});
  EXPECT_EQ(finished.status, 1);
  ASSERT_THAT(finished.out,
              AllOf(HasSubstr("this shader:\n  " + hash_of(order_dependent) + "  compute main\n"),
                    HasSubstr("The cause is subgroup_arithmetic:"), HasSubstr("differs at line 2"),
                    Not(HasSubstr("Beware"))));
  EXPECT_EQ(run_suggested(finished.out, "To reproduce").out, "6\n0\n1\n");
  EXPECT_EQ(run_suggested(finished.out, "Leaving it out").out, "6\n8\n1\n");
}

TEST(Bisect, LeadsOnToASecondCulprit) {
  const std::string second = std::string(order_dependent) + " + 1";
  const Finished finished = downshift(
      {"bisect", "--force-lower=subgroup_arithmetic", "--", evaluate, order_dependent, second});
  ASSERT_THAT(finished.out, HasSubstr("It is not the only one"));
  EXPECT_THAT(run_suggested(finished.out, "It is not the only one").out,
              AllOf(HasSubstr("this shader:\n  " + hash_of(second)), HasSubstr("Leaving it out")));
}

TEST(Bisect, FindsTheShaderThatDependsOnTheSubgroupSize) {
  const std::string sum = "subgroupAdd(1)";
  const Finished finished =
      downshift({"bisect", "--subgroup-size=2", "--force-lower=subgroup_vote", "--", evaluate,
                 "subgroupAny(i == 0)", sum, "subgroupAdd(1) / gl_SubgroupSize"});
  EXPECT_THAT(finished.out, AllOf(HasSubstr("this shader:\n  " + hash_of(sum)),
                                  HasSubstr("The cause is the subgroup size:")));
}

TEST(Bisect, FindsTheShaderThatReadsPoison) {
  const std::string beyond = "subgroupShuffleUp(i, 1)";
  EXPECT_THAT(
      downshift({"bisect", "--checks=poison", "--", evaluate, "subgroupShuffleDown(i, 1)", beyond})
          .out,
      AllOf(HasSubstr("this shader:\n  " + hash_of(beyond)), HasSubstr("The cause is poison:")));
}

// The script fails in one way if only the first shader is rewritten, and in another if the second
// is.
TEST(Bisect, KeepsToTheFailureThatItStartedFrom) {
  const std::string second = "2 * uint(" + std::string(order_dependent) + ")";
  const std::string script = R"sh(set -- $("$0" "$@")
      [ $2 = 16 ] || { echo second >&2; exit 1; }
      [ $1 = 8 ] || { echo first >&2; exit 1; })sh";
  EXPECT_THAT(downshift({"bisect", "--force-lower=subgroup_arithmetic", "--", "sh", "-c", script,
                         evaluate, order_dependent, second})
                  .out,
              HasSubstr("this shader:\n  " + hash_of(second)));
}

TEST(Bisect, FindsTheShaderEvenIfItsWrongResultVaries) {
  const std::string script = R"sh([ $("$0" "$@" | tail -n 1) = 8 ] || echo $$)sh";
  EXPECT_THAT(downshift({"bisect", "--force-lower=subgroup_arithmetic", "--", "sh", "-c", script,
                         evaluate, "subgroupAdd(i)", order_dependent})
                  .out,
              AllOf(HasSubstr("this shader:\n  " + hash_of(order_dependent)),
                    HasSubstr("varies from run to run")));
}

TEST(Bisect, NamesTheShaderThatTheDeviceCannotRun) {
  const std::string clustered = "subgroupClusteredAdd(i, 2)";
  EXPECT_THAT(downshift({"bisect", "--profile=swiftshader", "--", evaluate, "i", clustered}).out,
              HasSubstr("cannot run 1 shader:\n  " + hash_of(clustered)));
}

TEST(Bisect, NarrowsToTheQuirkAndTheVariable) {
  const std::string statements =
      "0); mediump float small = float(i + 3); highp float wide = float(i + 100000);"
      "mediump float narrow = wide; highp float result = narrow;"
      "outputs[i] = uint(min(result, 1e6)) + uint(small";
  const Finished finished = downshift({"bisect", "--quirks=all", "--", evaluate, "i", statements});
  EXPECT_THAT(
      finished.out,
      AllOf(HasSubstr("this shader:\n  " + hash_of(statements)), HasSubstr("The cause is mediump:"),
            HasSubstr("too few for:\n  variable narrow"), Not(HasSubstr("small\n"))));
  EXPECT_EQ(run_suggested(finished.out, "To reproduce").out, "0\n1000003\n");
}

TEST(Bisect, LeadsOnToTheNextMediumpSite) {
  const std::string statements =
      "0); highp float wide = float(i + 100000); mediump float one = wide, other = wide;"
      "highp float a = one, b = other; outputs[i] = uint(min(a, 1e6)) + uint(min(b, 1e6)) / (1000";
  const std::string script =
      R"sh(n=$("$0" "$@"); echo $((n / 1000000)); echo $((n / 1000 % 10)))sh";
  const std::string first =
      downshift({"bisect", "--quirks=mediump", "--", "sh", "-c", script, evaluate, statements}).out;
  ASSERT_THAT(first, AllOf(HasSubstr("variable one\n"), Not(HasSubstr("variable other"))));
  EXPECT_THAT(run_suggested(first, "Other places").out,
              AllOf(HasSubstr("too few for:"), Not(HasSubstr("variable one"))));
}

// SwiftShader answers 0 if the clustered operation reaches it.
TEST(Bisect, NeverTakesAwayWhatTheDriverLacks) {
  const std::string clustered = "subgroupClusteredAdd(i, 4)";
  EXPECT_EQ(downshift({"run", "--skip-shaders", hash_of(clustered), "--", evaluate, clustered}).out,
            "6\n");
  const Finished finished =
      downshift({"bisect", "--force-lower=subgroup_clustered", "--", evaluate, clustered});
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.out, HasSubstr("the same with the settings and without"));
}

TEST(Bisect, SaysWhenNoShaderIsToBlame) {
  const std::vector<std::string> bisect = {"bisect", "--hide=subgroup_vote"};
  EXPECT_THAT(downshift(with_script(bisect, "echo $VK_DOWNSHIFT_HIDE")).out,
              HasSubstr("not by rewriting a shader"));
  EXPECT_THAT(downshift(with_script(bisect, "echo $$")).out, HasSubstr("differs from itself"));
  EXPECT_THAT(downshift({"bisect", "--", "true"}).out, HasSubstr("never loaded the layer"));
}

}  // namespace
}  // namespace downshift::test
