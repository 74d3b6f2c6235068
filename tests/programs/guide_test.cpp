// Follows docs/guide.md, so that its commands cannot go stale.

#include <gmock/gmock.h>

#include <sstream>

#include "base/hash.h"
#include "tests/support/environment.h"
#include "tests/support/process.h"

namespace downshift::test {
namespace {

namespace fs = std::filesystem;

struct Step {
  std::string command;
  std::vector<std::string> shown;  // Lines of its output. "..." stands for what is left out.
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
      steps.back().shown.push_back(line);
    }
  }
  return steps;
}

// Hashes, ids and counts depend on the compiler and the driver.
std::string without_numbers(const std::string& text) {
  std::string rest;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    rest += base::is_shader_hash(word) ? "" : word;
  }
  std::erase_if(rest, [](char c) { return c >= '0' && c <= '9'; });
  return rest;
}

// Stands in for the reader's Chromium, and keeps the real one off the network.
constexpr const char* quiet_chromium = R"(#!/bin/sh
[ $(id -u) = 0 ] && set -- --no-sandbox "$@"
PATH=${PATH#*:} exec chromium --no-first-run --disable-quic --disable-background-networking \
  --disable-component-update --disable-sync "$@"
)";

TEST(Guide, LeadsFromTheBugToItsFix) {
  const fs::path source = DOWNSHIFT_SOURCE_DIR;
  const std::vector<Step> steps = steps_in(read_text(source / "docs/guide.md"));
  ASSERT_GE(steps.size(), 10u);

  fs::copy(source / "samples/radix_sort/sort.comp", ".");
  fs::copy(source / "samples/webgpu_sum/sum.html", ".");
  fs::create_directory("bin");
  write_text("bin/chromium", quiet_chromium);
  fs::permissions("bin/chromium", fs::perms::owner_all);
  for (const fs::path& program :
       {fs::path(DOWNSHIFT_COMMAND), fs::path(DOWNSHIFT_RADIX_SORT), fs::path(DOWNSHIFT_LIT_FLOOR),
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
    EXPECT_EQ(output.empty(), steps[i].shown.empty());
    for (const std::string& line : steps[i].shown) {
      EXPECT_THAT(without_numbers(output),
                  testing::HasSubstr(without_numbers(line.substr(0, line.find("...")))));
    }
  }
}

}  // namespace
}  // namespace downshift::test
