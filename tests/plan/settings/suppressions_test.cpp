#include "plan/settings/suppressions.h"

#include <fnmatch.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "base/text.h"
#include "plan/settings/settings.h"
#include "tests/support/effort.h"
#include "tests/support/random.h"

namespace downshift::plan {
namespace {

Suppression suppression_from(std::string_view line) {
  return parse_suppressions(line, "known.txt").at(0);
}

TEST(Suppressions, ReadAlikeHoweverTheyWereSaved) {
  const std::vector<Suppression> expected = {
      {.check = Check::races, .file = "fx/blur.comp", .first_line = 40, .last_line = 45},
      {.shader = "Sky #2"}};
  EXPECT_EQ(parse_suppressions("check=races file=fx/blur.comp line=40-45\nshader=\"Sky #2\"", ""),
            expected);
  EXPECT_EQ(parse_suppressions("\xEF\xBB\xBF# Known.\r\n\r\n  Line = 40-45\tCHECK = Races "
                               "file=fx\\blur.comp# Benign.\r\nshader = 'Sky #2' \r\n",
                               ""),
            expected);
}

TEST(Suppressions, MatchWholeComponentsOfAPath) {
  const Suppression rule = suppression_from("file=fx/blur.comp line=7");
  EXPECT_TRUE(rule.covers_line("fx/blur.comp", 7));
  EXPECT_TRUE(rule.covers_line("C:\\game\\fx\\blur.comp", 7));
  EXPECT_FALSE(rule.covers_line("sfx/blur.comp", 7));
  EXPECT_FALSE(rule.covers_line("fx/blur.comp", 8));
  EXPECT_FALSE(rule.covers_line("", 0));
  EXPECT_TRUE(suppression_from("file=vendor/*").covers_line("/src/vendor/a/b.comp", 1));
}

TEST(Suppressions, MatchAShaderByHashOrName) {
  const std::string hash = "0123456789abcdef";
  const std::vector<std::string> names = {"Module", "Sky dome"};
  for (const char* line : {"shader=0x0123456789ABCDEF", "shader='Sky *'", "check=bounds"}) {
    EXPECT_TRUE(suppression_from(line).covers_shader(Check::bounds, hash, names)) << line;
  }
  for (const char* line : {"shader=Sky", "shader=Module check=races"}) {
    EXPECT_FALSE(suppression_from(line).covers_shader(Check::bounds, hash, names)) << line;
  }
}

TEST(Suppressions, MatchWildcardsAsTheShellDoes) {
  test::Random random(1);
  const auto word_of = [&](std::string_view letters) {
    std::string word(random.below(7), ' ');
    std::ranges::generate(word, [&] { return random.among(letters); });
    return word;
  };
  for (uint32_t round = 0; round < 5000 * test::effort(); ++round) {
    const std::string pattern = word_of("ab*");
    const std::string text = word_of("ab");
    ASSERT_EQ(base::matches(pattern, text), fnmatch(pattern.c_str(), text.c_str(), 0) == 0)
        << pattern << ' ' << text;
  }
}

// A line that is misread could hide every finding.
TEST(Suppressions, RefuseAMistakeByItsLine) {
  for (const std::string line :
       {"races", "check=race", "check=poison", "check=", "file=", "line=0", "line=9-3", "line=4x",
        "line=", "path=a", "file=a file=b", "file='a", "file=my file.comp", "="}) {
    EXPECT_THAT([&] { parse_suppressions("# First.\n" + line, "known.txt"); },
                testing::ThrowsMessage<SettingError>(testing::StartsWith("known.txt:2: ")))
        << line;
  }
  EXPECT_THROW(read_suppressions("absent.txt"), SettingError);
}

}  // namespace
}  // namespace downshift::plan
