#include <gmock/gmock.h>

#include <sstream>

#include "tests/cli/command.h"
#include "tests/support/files.h"

namespace downshift::test {
namespace {

using testing::HasSubstr;

// The first word of each line of the list of subcommands.
std::vector<std::string> subcommands() {
  const std::string help = downshift({"--help"}).out;
  std::istringstream lines(help.substr(help.find("SUBCOMMANDS:")));
  std::vector<std::string> names;
  for (std::string line; std::getline(lines, line) && !line.empty();) {
    if (line.find_first_not_of(' ') == 2) {
      names.push_back(line.substr(2, line.find(' ', 2) - 2));
    }
  }
  return names;
}

TEST(Help, GivesTheVersionAndExamples) {
  EXPECT_THAT(downshift({"--version"}).out, testing::MatchesRegex("downshift [0-9.]+\n"));
  EXPECT_THAT(downshift({"--help"}).out, HasSubstr("downshift run -- vkcube"));
  EXPECT_THAT(downshift({"lower", "--help"}).out, HasSubstr("downshift lower in.spv"));
}

TEST(Help, TheManPageHasEverySubcommandAndOption) {
  std::string page = read_text(DOWNSHIFT_MAN_PAGE);
  std::erase(page, '\\');
  const std::vector<std::string> names = subcommands();
  ASSERT_THAT(names, testing::IsSupersetOf({"run", "presets"}));
  for (const std::string& name : names) {
    EXPECT_NE(page.find(".SS " + name + "\n"), std::string::npos) << name;
    std::istringstream help(downshift({name, "--help"}).out);
    for (std::string word; help >> word;) {
      if (word.starts_with("--")) {
        const std::string option = word.substr(0, word.find_first_of("=,.{"));
        EXPECT_NE(page.find(option), std::string::npos) << name << ' ' << option;
      }
    }
  }
}

}  // namespace
}  // namespace downshift::test
