// FFmpeg as it comes, on a driver that lacks its types, its formatless reads and its 8 lanes.

#include "tests/programs/ffmpeg.h"

namespace downshift::test {
namespace {

// The rows of all planes of all frames.
std::vector<std::string> rows_through(const std::string& filters, const Variables& variables = {}) {
  const std::string frames =
      ffmpeg({"-init_hw_device", "vulkan=vk:0", "-filter_hw_device", "vk", "-f", "lavfi", "-i",
              two_frames, "-vf", "format=yuv420p," + filters, "-f", "rawvideo", "-"},
             variables);
  constexpr size_t width = 160;
  constexpr size_t height = 112;
  std::vector<std::string> rows;
  for (size_t at = 0; at < frames.size(); at += rows.back().size()) {
    const bool is_luma = rows.size() % (2 * height) < height;
    rows.push_back(frames.substr(at, is_luma ? width : width / 2));
  }
  return rows;
}

// FFmpeg 9's shader writes column x to `width - x`, on every driver. So its picture lies one column
// to the right of the CPU's, and its first column is never written.
TEST(FFmpegOnSwiftShader, FlipsAsTheCpuDoes) {
  const TemporaryFolder dump_dir;
  const std::vector<std::string> on_cpu = rows_through("hflip");
  const std::vector<std::string> on_device = rows_through(
      "hwupload,hflip_vulkan,hwdownload,format=yuv420p", under_layer({}, dump_dir.path()));
  ASSERT_EQ(on_cpu.size(), 4 * 112);
  const auto is_one_to_the_right = [](const std::string& row, const std::string& expected) {
    return row.substr(1) == expected.substr(0, expected.size() - 1);
  };
  EXPECT_TRUE(on_device == on_cpu || std::ranges::equal(on_device, on_cpu, is_one_to_the_right));
}

TEST(FFmpegOnSwiftShader, DecodesFfv1AsTheCpuDoes) {
  const TemporaryFolder dump_dir;
  expect_ffv1_as_on_the_cpu(under_layer({}, dump_dir.path()));
}

TEST(FFmpegOnSwiftShader, EncodesProResAtEightLanes) {
  const TemporaryFolder dump_dir;
  Variables variables = under_layer({}, dump_dir.path());
  variables["VK_DOWNSHIFT_SUBGROUP_SIZE"] = "8";
  EXPECT_GT(prores_decibels(variables), 46);
}

}  // namespace
}  // namespace downshift::test
