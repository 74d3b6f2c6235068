// The system's own programs bring their own, possibly older, loader and C++ runtime.

#include <gmock/gmock.h>

#include "tests/programs/under_layer.h"
#include "tests/support/dumps.h"

namespace downshift::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string vulkaninfo(Variables variables) {
  variables["DISPLAY"] = "";
  const Finished finished =
      run_program({require_installed(DOWNSHIFT_VULKANINFO, "DOWNSHIFT_VULKANINFO")}, variables);
  EXPECT_EQ(finished.status, 0) << finished.err;
  return finished.out;
}

TEST(Vulkaninfo, ListsEmulatedOperations) {
  const TemporaryFolder dump_dir;
  EXPECT_THAT(vulkaninfo(under_layer({Feature::subgroup_clustered}, dump_dir.path())),
              HasSubstr("SUBGROUP_FEATURE_CLUSTERED_BIT"));
}

TEST(Vulkaninfo, DoesNotListHiddenOperations) {
  const TemporaryFolder dump_dir;
  Variables variables = under_layer({}, dump_dir.path());
  EXPECT_THAT(vulkaninfo(variables), HasSubstr("SUBGROUP_FEATURE_VOTE_BIT"));
  variables["VK_DOWNSHIFT_HIDE"] = "subgroup_vote";
  EXPECT_THAT(vulkaninfo(variables), Not(HasSubstr("SUBGROUP_FEATURE_VOTE_BIT")));
}

TEST(Vkcube, DrawsWithItsShadersUntouched) {
  const TemporaryFolder dump_dir;
  const Finished finished =
      run_program({require_installed(DOWNSHIFT_XVFB_RUN, "DOWNSHIFT_XVFB_RUN"), "--auto-servernum",
                   require_installed(DOWNSHIFT_VKCUBE, "DOWNSHIFT_VKCUBE"), "--c", "10"},
                  under_layer({Feature::subgroup_clustered}, dump_dir.path()));
  ASSERT_EQ(finished.status, 0) << finished.out << finished.err;

  const std::vector<Dump> dumps = read_dumps(dump_dir.path());
  EXPECT_EQ(dumps.size(), 2);
  for (const Dump& dump : dumps) {
    EXPECT_TRUE(dump.lowered.empty()) << dump.hash;
  }
}

}  // namespace
}  // namespace downshift::test
