// Dump, log and report locations that cannot be written, fill up, or are shared by processes.

#include <gmock/gmock.h>

#include <array>
#include <future>
#include <sstream>

#include "tests/robustness/skeleton.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace downshift::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> lines_with(std::string_view part, const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    if (line.find(part) != std::string::npos) {
      lines.push_back(line);
    }
  }
  return lines;
}

// The sample checks its own results. Returns the layer's warnings.
std::vector<std::string> run_sample(const std::vector<std::string>& settings) {
  std::vector<std::string> command = {DOWNSHIFT_COMMAND, "run", "--log-level=info"};
  command.insert(command.end(), settings.begin(), settings.end());
  command.insert(command.end(), {"--", DOWNSHIFT_SAMPLE});
  const Finished finished = run_program(command);
  EXPECT_EQ(finished.status, 0) << finished.err;
  return lines_with("downshift: warning: ", finished.err);
}

TEST(Locations, OneThatCannotBeCreatedGivesOneWarning) {
  for (const char* setting : {"--dump-dir", "--log-file", "--report-file"}) {
    EXPECT_THAT(run_sample({setting, "/dev/null/a"}), ElementsAre(HasSubstr("'/dev/null/")))
        << setting;
  }
}

TEST(Locations, AFullFileGivesOneWarning) {
  for (const char* setting : {"--log-file", "--report-file"}) {
    EXPECT_THAT(run_sample({setting, "/dev/full"}), ElementsAre(HasSubstr("No space left")))
        << setting;
  }
}

// A limit on the size of files stands in for a disk that fills up part of the way through one.
// SwiftShader cannot run under such a limit, so this uses the command, which dumps the same way.
TEST(Locations, AFullDumpFolderGivesOneWarningAndHoldsNoPartOfAFile) {
  const TemporaryFolder folder;
  write_words(folder.path() / "in.spv", shader_with({}));
  const Finished finished =
      run_program({"env", "--ignore-signal=XFSZ", "prlimit", "--fsize=200", DOWNSHIFT_COMMAND,
                   "lower", "--force-lower=subgroup_clustered", "--dump-dir",
                   folder.path() / "dumps", folder.path() / "in.spv", "-o", "/dev/null"});
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(lines_with("", finished.err), ElementsAre(HasSubstr("File too large")));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path() / "dumps"));
}

TEST(Locations, ProcessesCanShareThem) {
  const TemporaryFolder dumps;
  const TemporaryFolder others;
  const std::string log = others.path() / "log";
  std::array<std::future<std::vector<std::string>>, 4> runs;
  for (auto& run : runs) {
    run = std::async(std::launch::async,
                     [&] { return run_sample({"--dump-dir", dumps.path(), "--log-file", log}); });
  }
  for (auto& run : runs) {
    EXPECT_THAT(run.get(), testing::IsEmpty());
  }

  const std::vector<Dump> shaders = read_dumps(dumps.path());
  ASSERT_EQ(shaders.size(), 1u);
  EXPECT_EQ(ir::find_invalidity(shaders[0].original), std::nullopt);
  EXPECT_EQ(ir::find_invalidity(shaders[0].lowered.at(0)), std::nullopt);
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(dumps.path()), {}), 4);
  EXPECT_THAT(lines_with("", read_text(log)), Each(testing::MatchesRegex("downshift: info: .*")));
  EXPECT_EQ(lines_with("rewritten by", read_text(log)).size(), runs.size());
}

}  // namespace
}  // namespace downshift::test
