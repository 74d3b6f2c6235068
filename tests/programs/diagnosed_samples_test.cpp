#include <gmock/gmock.h>

#include "tests/support/effort.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace downshift::test {
namespace {

void expect_no_findings(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {DOWNSHIFT_COMMAND, "diagnose"});
  const Finished finished = run_program(arguments);
  EXPECT_EQ(finished.status, 0) << finished.out << finished.err;
  EXPECT_THAT(finished.out, testing::ContainsRegex("No findings in [0-9]+ shaders?\\.\n"));
}

TEST(Samples, AreSilentUnderTheChecks) {
  const TemporaryFolder folder;
  expect_no_findings({"--", DOWNSHIFT_CLUSTERED_SUM});
  expect_no_findings({"--", DOWNSHIFT_INDIRECT_SCENE, folder.path() / "scene.png"});
  expect_no_findings({"--", DOWNSHIFT_SPARSE, DOWNSHIFT_SOURCE_DIR "/samples/sparse/example.mtx"});
  if (effort() > 1) {  // SwiftShader is slow to compile checks that are coarsened eight times.
    expect_no_findings({"--subgroup-size=32", "--", DOWNSHIFT_RADIX_SORT});
  }
}

}  // namespace
}  // namespace downshift::test
