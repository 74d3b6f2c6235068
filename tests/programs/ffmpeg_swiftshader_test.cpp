// FFmpeg as it comes, on a driver that lacks its types, its formatless reads and its 8 lanes.

#include "tests/programs/ffmpeg.h"

namespace downshift::test {
namespace {

std::vector<std::string> frames_through(const std::string& filters) {
  return {"-init_hw_device",
          "vulkan=vk:0",
          "-filter_hw_device",
          "vk",
          "-f",
          "lavfi",
          "-i",
          two_frames,
          "-vf",
          "format=yuv420p," + filters,
          "-f",
          "framemd5",
          "-"};
}

TEST(FFmpegOnSwiftShader, FlipsAsTheCpuDoes) {
  const TemporaryFolder dump_dir;
  const std::string on_cpu = ffmpeg(frames_through("hflip"));
  ASSERT_NE(on_cpu, ffmpeg(frames_through("null")));
  EXPECT_EQ(ffmpeg(frames_through("hwupload,hflip_vulkan,hwdownload,format=yuv420p"),
                   under_layer({}, dump_dir.path())),
            on_cpu);
}

TEST(FFmpegOnSwiftShader, DecodesFfv1AsTheCpuDoes) {
  const TemporaryFolder dump_dir;
  expect_ffv1_as_on_the_cpu(under_layer({}, dump_dir.path()));
}

TEST(FFmpegOnSwiftShader, EncodesProResAtEightLanes) {
  const TemporaryFolder dump_dir;
  Variables variables = under_layer({}, dump_dir.path());
  variables["VK_DOWNSHIFT_SUBGROUP_SIZE"] = "8";
  EXPECT_GT(prores_decibels(variables), 45.5);
}

}  // namespace
}  // namespace downshift::test
