// How `sweep` and `bisect` compare runs, and what they conclude.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "cli/compare/image.h"
#include "tests/cli/command.h"
#include "tests/support/files.h"
#include "tests/support/random.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

using cli::Tolerance;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// The script prints `at_2` with 2 lanes, and `at_4` with 4.
Finished sweep_printing(std::vector<std::string> options, const std::string& at_2,
                        const std::string& at_4, const std::string& redirection = "") {
  write_text("at2", at_2);
  write_text("at4", at_4);
  options.insert(options.begin(), {"sweep", "--sizes=2,4"});
  return downshift(with_script(options, "cat at$VK_DOWNSHIFT_SUBGROUP_SIZE" + redirection));
}

std::string gray_image(std::initializer_list<uint8_t> levels) {
  return "P5\n# A comment\n" + std::to_string(levels.size()) + " 1\n255\n" +
         std::string(levels.begin(), levels.end());
}

TEST(Tolerance, ComparesNumbersByValueAndTheRestAsText) {
  struct Case {
    const char* tolerance;
    const char* a;
    const char* b;
    bool agree;
  };
  for (const auto& [tolerance, a, b, agree] :
       std::initializer_list<Case>{{"0.1", "sum = 1.0", "sum = 1.1", true},
                                   {"0.1", "sum = 1.0", "sum = 1.11", false},
                                   {"0.1", "sum = 1.0", "max = 1.0", false},
                                   {"0.01", "[ 9.999,-0.001]\r", "[10.001, 0.001]", true},
                                   {"1e-3", "1e-4 2.5ms", "+0.0002 2.5004ms", true},
                                   {" 1 %", "1000000", "1009000", true},
                                   {"1%", "0.001", "0.002", false},
                                   {"1e9", "nan", "1", false},
                                   {"1e9", "inf", "-inf", false},
                                   {"0", "nan inf", "-NaN Infinity", true},
                                   {"5", "hash 15ab", "hash 16ab", false},
                                   {"5", "1 2", "1 2 3", false},
                                   {"0", "18446744073709551615", "18446744073709551614", false}}) {
    EXPECT_EQ(!cli::compare_lines(a, b, Tolerance::parse(tolerance)), agree) << a << " | " << b;
    EXPECT_EQ(!cli::compare_lines(b, a, Tolerance::parse(tolerance)), agree) << b << " | " << a;
  }
}

TEST(Images, SurviveEncodingAndAreRefusedWhenCutShort) {
  Random random(1);
  for (int round = 0; round < 20; ++round) {
    cli::Image image = {1 + random.below(9), 1 + random.below(9)};
    image.pixels.resize(size_t{image.width} * image.height);
    for (cli::Image::Pixel& pixel : image.pixels) {
      std::ranges::generate(pixel, [&] { return static_cast<uint16_t>(257 * random.below(256)); });
    }
    const std::string png = cli::encode_png(image);
    EXPECT_EQ(cli::decode_image(png).value().pixels, image.pixels);
    EXPECT_FALSE(cli::decode_image(png.substr(0, random.below(png.size() / 2))));
  }
  const std::string gray = gray_image({0, 255});
  EXPECT_EQ(cli::decode_image(gray).value().pixels.at(1).at(2), 65535);
  for (size_t size = 0; size < gray.size(); ++size) {
    EXPECT_FALSE(cli::decode_image(gray.substr(0, size))) << size;
  }
}

TEST(Verdict, AllowsForRoundingOnlyIfAskedTo) {
  const Finished exact = sweep_printing({}, "sum 1.00001\n", "sum 1.00002\n");
  EXPECT_EQ(exact.status, 1);
  EXPECT_THAT(exact.out, HasSubstr("by 1e-05 (--tolerance allows for rounding)"));
  EXPECT_EQ(sweep_printing({"--tolerance=1e-4"}, "sum 1.00001\n", "sum 1.00002\n").status, 0);
}

TEST(Verdict, HoldsEveryTwoRunsToTheTolerance) {
  write_text("at8", "9\n");
  EXPECT_EQ(sweep_printing({"--sizes=8", "--tolerance=1"}, "10\n", "11\n").status, 1);
}

TEST(Verdict, ComparesPixelsAndShowsThem) {
  const auto sweep = [](const char* tolerance) {
    return sweep_printing({"--compare=out", tolerance, "--html=page.html"},
                          gray_image({10, 20, 30}), gray_image({10, 22, 60}), " >out");
  };
  EXPECT_EQ(sweep("--tolerance=30").status, 0);
  const Finished finished = sweep("--tolerance=2");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out, HasSubstr("out differs in 1 of 3 pixels, by up to 30 of 255 levels"));
  EXPECT_EQ(count_occurrences(read_text("page.html"), "data:image/png"), 3u);
}

TEST(Verdict, LetsTheUserJudge) {
  EXPECT_EQ(sweep_printing({"--compare-with=diff -i"}, "yes\n", "YES\n").status, 0);
  EXPECT_THAT(sweep_printing({R"(--compare-with=diff "$1" "$2")"}, "yes\n", "no\n").out,
              AllOf(HasSubstr("by --compare-with (exit 1)"), HasSubstr("> no")));
  EXPECT_THAT(sweep_printing({"--compare-with=absent"}, "yes\n", "no\n").err,
              HasSubstr("--compare-with gave no verdict (exit 127)"));
}

TEST(Verdict, SaysThatAllFailedAndFailsIfSuccessIsRequired) {
  const std::string script = "echo out of cheese >&2; exit 3";
  const Finished lenient = downshift(with_script({"sweep", "--sizes=2,4"}, script));
  EXPECT_EQ(lenient.status, 0);
  EXPECT_THAT(lenient.out, AllOf(HasSubstr("All 2 runs failed alike, with exit 3."),
                                 HasSubstr("    out of cheese\n")));
  EXPECT_EQ(downshift(with_script({"sweep", "--sizes=2,4", "--require-success"}, script)).status,
            1);
}

TEST(Verdict, FailsIfTheLayerSawNoShader) {
  for (const char* subcommand : {"sweep", "bisect"}) {
    const Finished finished = downshift({subcommand, "--", evaluate});
    EXPECT_EQ(finished.status, 1);
    EXPECT_THAT(finished.out, HasSubstr("No shader passed through the layer"));
  }
}

TEST(Verdict, FollowsAProgramThatALauncherLeavesRunning) {
  const Finished finished =
      downshift({"sweep", "--sizes=2,4", "--", "sh", "-c",
                 R"sh((sleep 0.3; exec "$0" 'subgroupAdd(1)') &)sh", evaluate});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out, HasSubstr("differs at line 1"));
}

TEST(Verdict, DoesNotWaitForAChildThatHoldsThePipe) {
  const Finished finished = downshift(with_script({"sweep", "--sizes=4"}, "{ sleep 1000 & }"));
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.err, HasSubstr("stopped 1 process that it left behind"));
}

// The second and third runs each wait for the other.
TEST(Jobs, OverlapUnlessTheyShareFiles) {
  write_text("came2", "");
  EXPECT_EQ(downshift(with_script({"sweep", "--sizes=2,4,8", "--jobs=2", "--timeout=100"},
                                  "n=$VK_DOWNSHIFT_SUBGROUP_SIZE; touch came$n; [ $n = 2 ] || "
                                  "until [ -e came4 -a -e came8 ]; do sleep 0.1; done"))
                .status,
            0);
  const Finished shared = sweep_printing({"--jobs=2", "--compare=out"}, "a", "a", " >out");
  EXPECT_EQ(shared.status, 0);
  EXPECT_THAT(shared.err, HasSubstr("--jobs is ignored"));
}

TEST(Formats, KeepTheProgramsOutputAsText) {
  const Finished finished = sweep_printing({"--json", "--junit=result.xml", "--html=page.html"},
                                           "fine\n", "<i>\"&\x1b\xff\n");
  EXPECT_EQ(finished.status, 1);
  const auto json = nlohmann::json::parse(finished.out);
  EXPECT_EQ(json.at("verdict"), "differ");
  EXPECT_EQ(json.at("runs").at(1).at("outcome"), "B");
  EXPECT_THAT(json.at("commands").at("bisect").at(0).get<std::string>(),
              HasSubstr("--against subgroup_size=2 --subgroup-size 4 --"));
  EXPECT_THAT(read_text("result.xml"), AllOf(HasSubstr(R"(tests="3" failures="2")"),
                                             HasSubstr("&lt;i&gt;&quot;&amp;?\uFFFD")));
  EXPECT_THAT(read_text("page.html"), AllOf(HasSubstr("&lt;i&gt;"), Not(HasSubstr("<i>"))));
}

}  // namespace
}  // namespace downshift::test
