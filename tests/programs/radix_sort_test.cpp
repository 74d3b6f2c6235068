#include <gmock/gmock.h>

#include "tests/programs/under_layer.h"

namespace downshift::test {
namespace {

TEST(RadixSort, IsWrongOnTheBareDriverAndRightWith32Lanes) {
  const Finished bare = run_program({DOWNSHIFT_RADIX_SORT});
  EXPECT_EQ(bare.status, 1) << bare.err;
  EXPECT_THAT(bare.out, testing::HasSubstr("are not where the CPU puts them"));

  const TemporaryFolder dump_dir;
  Variables variables = under_layer({}, dump_dir.path());
  variables["VK_DOWNSHIFT_SUBGROUP_SIZE"] = "32";
  const Finished widened = run_program({DOWNSHIFT_RADIX_SORT}, variables);
  EXPECT_EQ(widened.status, 0) << widened.err;
  EXPECT_EQ(widened.out, "All 16384 keys are where the CPU puts them.\n");
}

}  // namespace
}  // namespace downshift::test
