#include <gmock/gmock.h>

#include "tests/programs/under_layer.h"
#include "tests/support/dumps.h"

namespace downshift::test {
namespace {

std::string ffmpeg(std::vector<std::string> arguments, const Variables& variables = {}) {
  arguments.insert(arguments.begin(),
                   {require_installed(DOWNSHIFT_FFMPEG, "DOWNSHIFT_FFMPEG"), "-v", "error"});
  const Finished finished = run_program(arguments, variables);
  EXPECT_EQ(finished.status, 0) << finished.err;
  return finished.out;
}

// Encodes two frames on the device, decodes them on the CPU, and returns a checksum for each.
std::string prores_round_trip(const Variables& variables) {
  const TemporaryFolder folder;
  const std::string movie = folder.path() / "out.mov";
  ffmpeg({"-init_hw_device", "vulkan=vk:0", "-filter_hw_device", "vk", "-f", "lavfi", "-i",
          "testsrc2=s=160x112:r=5:d=0.4", "-vf", "format=yuv422p10,hwupload", "-c:v",
          "prores_ks_vulkan", movie},
         variables);
  return ffmpeg({"-i", movie, "-f", "framemd5", "-"});
}

TEST(FFmpeg, EncodesTheSameProResPictureWithLoweredReductions) {
  const FeatureSet forced = {Feature::subgroup_clustered, Feature::subgroup_arithmetic};
  const TemporaryFolder dump_dir;

  const std::string native = prores_round_trip({});
  ASSERT_THAT(native, testing::ContainsRegex("(\n0,[^\n]* [0-9a-f]{32}){2}"));
  EXPECT_EQ(prores_round_trip(under_layer(forced, dump_dir.path())), native);

  FeatureSet lowered_away;
  for (const Dump& dump : read_dumps(dump_dir.path())) {
    const FeatureSet used = features_used_by(dump.original) & forced;
    lowered_away = lowered_away | used;
    EXPECT_TRUE(used.empty() || !dump.lowered.empty()) << dump.hash << " was not rewritten";
    for (const Words& module : dump.lowered) {
      EXPECT_EQ(to_list(features_used_by(module) & forced), "") << dump.hash;
    }
  }
  EXPECT_EQ(to_list(lowered_away), to_list(forced));
}

}  // namespace
}  // namespace downshift::test
