// Follows docs/debugging.md, so that its commands cannot go stale.

#include <gmock/gmock.h>

#include <sstream>

#include "tests/support/environment.h"
#include "tests/support/process.h"

namespace downshift::test {
namespace {

namespace fs = std::filesystem;

struct Step {
  std::string command;
  std::string last_line;  // Of the output that the guide shows, if any.
};

std::vector<Step> steps_in(const std::string& guide) {
  std::vector<Step> steps;
  std::istringstream lines(guide);
  bool is_session = false;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      is_session = line == "```console";
    } else if (is_session && line.starts_with("$ ")) {
      steps.push_back({line.substr(2)});
    } else if (is_session) {
      steps.back().last_line = line;
    }
  }
  return steps;
}

// Ids and counts depend on the compiler and the driver.
std::string without_numbers(std::string text) {
  std::erase_if(text, [](char c) { return c == ' ' || (c >= '0' && c <= '9'); });
  return text;
}

TEST(Guide, LeadsFromTheBugToItsFix) {
  const fs::path source = DOWNSHIFT_SOURCE_DIR;
  const std::vector<Step> steps = steps_in(read_text(source / "docs/debugging.md"));
  ASSERT_GE(steps.size(), 10u);

  fs::copy(source / "samples/radix_sort/sort.comp", ".");
  fs::create_directory("bin");
  for (const fs::path& program : {fs::path(DOWNSHIFT_COMMAND), fs::path(DOWNSHIFT_RADIX_SORT),
                                  require_installed(DOWNSHIFT_GLSLANG, "DOWNSHIFT_GLSLANG")}) {
    fs::create_symlink(program, "bin" / program.filename());
  }
  std::string script = "PATH=$PWD/bin:$PATH\n";
  for (size_t i = 0; i < steps.size(); ++i) {
    script += "{ " + steps[i].command + "; } >output" + std::to_string(i) + " 2>&1\n";
  }
  run_program({"sh", "-c", script}, {{"MESA_SHADER_CACHE_DISABLE", "false"}});

  for (size_t i = 0; i < steps.size(); ++i) {
    const std::string output = read_text("output" + std::to_string(i));
    SCOPED_TRACE(steps[i].command + "\n" + output);
    EXPECT_EQ(output.empty(), steps[i].last_line.empty());
    EXPECT_THAT(without_numbers(output), testing::HasSubstr(without_numbers(steps[i].last_line)));
  }
}

}  // namespace
}  // namespace downshift::test
