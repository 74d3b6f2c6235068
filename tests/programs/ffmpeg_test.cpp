#include <gmock/gmock.h>

#include "tests/programs/under_layer.h"
#include "tests/support/dumps.h"
#include "tests/support/effort.h"

namespace downshift::test {
namespace {

std::string ffmpeg(std::vector<std::string> arguments, const Variables& variables = {}) {
  arguments.insert(arguments.begin(),
                   {require_installed(DOWNSHIFT_FFMPEG, "DOWNSHIFT_FFMPEG"), "-v", "error"});
  const Finished finished = run_program(arguments, variables);
  EXPECT_EQ(finished.status, 0) << finished.err;
  return finished.out;
}

constexpr const char* two_frames = "testsrc2=s=160x112:r=5:d=0.4";

std::vector<std::string> prores_arguments(const std::string& movie) {
  std::vector<std::string> arguments = {"-init_hw_device", "vulkan=vk:0", "-filter_hw_device",
                                        "vk"};
  arguments.insert(arguments.end(),
                   {"-f", "lavfi", "-i", two_frames, "-vf", "format=yuv422p10,hwupload", "-c:v",
                    "prores_ks_vulkan", movie});
  return arguments;
}

// Encodes on the device, and decodes on the CPU with these further arguments.
std::string encode_prores_and(std::vector<std::string> decoding, const Variables& variables) {
  const TemporaryFolder folder;
  const std::string movie = folder.path() / "out.mov";
  ffmpeg(prores_arguments(movie), variables);
  decoding.insert(decoding.begin(), {"-i", movie});
  return ffmpeg(decoding);
}

// A checksum for each frame.
std::string prores_round_trip(const Variables& variables) {
  return encode_prores_and({"-f", "framemd5", "-"}, variables);
}

double prores_decibels(const Variables& variables) {
  const std::string statistics = encode_prores_and(
      {"-f", "lavfi", "-i", two_frames, "-lavfi",
       "[1]format=yuv422p10[original];[0][original]psnr=stats_file=-", "-f", "null", "-"},
      variables);
  const std::string key = "psnr_avg:";
  return std::stod(statistics.substr(statistics.find(key) + key.size()));
}

// Each of the features was used, and none reached the driver.
void expect_lowered_away(FeatureSet forced, const std::filesystem::path& dump_dir) {
  FeatureSet lowered_away;
  for (const Dump& dump : read_dumps(dump_dir)) {
    const FeatureSet used = features_used_by(dump.original) & forced;
    lowered_away = lowered_away | used;
    EXPECT_TRUE(used.empty() || !dump.lowered.empty()) << dump.hash << " was not rewritten";
    for (const Words& module : dump.lowered) {
      EXPECT_EQ(to_list(features_used_by(module) & forced), "") << dump.hash;
    }
  }
  EXPECT_EQ(to_list(lowered_away), to_list(forced));
}

// The encoder needs 8 lanes. With 4 it ruins the picture, and reports no error.
TEST(FFmpeg, EncodesProResOnFourLanesAsOnEight) {
  const TemporaryFolder dump_dir;
  const Variables four_lanes = {{"LP_NATIVE_VECTOR_WIDTH", "128"}};
  Variables widened = under_layer({}, dump_dir.path());
  widened.insert(four_lanes.begin(), four_lanes.end());
  widened["VK_DOWNSHIFT_SUBGROUP_SIZE"] = "8";

  const double with_eight_real_lanes = prores_decibels({});
  EXPECT_GT(with_eight_real_lanes, 45);
  EXPECT_LT(prores_decibels(four_lanes), 20);
  EXPECT_EQ(prores_decibels(widened), with_eight_real_lanes);
}

TEST(FFmpeg, SweepShowsThatProResNeedsEightLanes) {
  const bool is_quick = effort() == 1;
  std::vector<std::string> command = {DOWNSHIFT_COMMAND,
                                      "sweep",
                                      "--compare=out.mov",
                                      is_quick ? "--sizes=4,8,16" : "--sizes=4,8,16,32,64,128",
                                      "--",
                                      require_installed(DOWNSHIFT_FFMPEG, "DOWNSHIFT_FFMPEG")};
  std::ranges::copy(prores_arguments("out.mov"), std::back_inserter(command));

  // With the cache, the runs that are repeated compile nothing.
  const Finished finished = run_program(command, {{"MESA_SHADER_CACHE_DISABLE", "false"}});
  EXPECT_EQ(finished.status, 1) << finished.err;
  EXPECT_THAT(finished.out, testing::ContainsRegex(" 4 lanes +B +exit 0"));
  EXPECT_THAT(finished.out,
              testing::HasSubstr(std::string("A came from 8 lanes, 16 lanes") +
                                 (is_quick ? "." : ", 32 lanes, 64 lanes, 128 lanes.")));
  EXPECT_THAT(finished.out,
              testing::ContainsRegex("prores_ks_estimate_slice.*Others.*prores_ks_slice_data"));
}

TEST(FFmpeg, EncodesTheSameProResPictureWithLoweredReductions) {
  const FeatureSet forced = {Feature::subgroup_clustered, Feature::subgroup_arithmetic};
  const TemporaryFolder dump_dir;

  const std::string native = prores_round_trip({});
  ASSERT_THAT(native, testing::ContainsRegex("(\n0,[^\n]* [0-9a-f]{32}){2}"));
  EXPECT_EQ(prores_round_trip(under_layer(forced, dump_dir.path())), native);
  expect_lowered_away(forced, dump_dir.path());
}

// The rows of a block are transformed as soon as they are written, which takes 8 lanes in lockstep.
// And in a slice that is not full, the spare invocations read past the end of the scan table.
TEST(FFmpeg, DiagnoseFindsTheMissingBarrierWhereThePictureIsRight) {
  const TemporaryFolder folder;
  const std::string checked = folder.path() / "checked.mov";
  const std::string native = folder.path() / "native.mov";
  std::vector<std::string> command = {
      DOWNSHIFT_COMMAND, "diagnose", effort() == 1 ? "--checks=races,bounds" : "--checks=all", "--",
      require_installed(DOWNSHIFT_FFMPEG, "DOWNSHIFT_FFMPEG")};
  std::ranges::copy(prores_arguments(checked), std::back_inserter(command));

  const Finished finished = run_program(command);
  EXPECT_EQ(finished.status, 1) << finished.err;
  EXPECT_THAT(finished.out,
              testing::ContainsRegex("dct.glsl:[0-9]+: races: [^\n]* reads blocks[^\n]* wrote at "
                                     "[^ ]*prores_ks_slice_data[^\n]* only in lockstep"));
  EXPECT_THAT(finished.out, testing::ContainsRegex(
                                "prores_ks_slice_data[^\n]*: bounds: [^\n]* its length is 64"));
  EXPECT_THAT(finished.out, testing::HasSubstr("in 1 of 4 shaders"));
  ffmpeg(prores_arguments(native));
  EXPECT_TRUE(read_text(checked) == read_text(native));
}

TEST(FFmpeg, DecodesFfv1WithEmulatedTypesAsTheCpuDoes) {
  const FeatureSet forced = {Feature::int8, Feature::int16, Feature::int64, Feature::storage8,
                             Feature::storage16};
  const TemporaryFolder folder;
  const TemporaryFolder dump_dir;
  const std::string movie = folder.path() / "ffv1.mkv";
  ffmpeg({"-f", "lavfi", "-i", two_frames, "-pix_fmt", "yuv420p", "-c:v", "ffv1", "-level", "3",
          "-coder", "range_tab", movie});

  const std::string on_cpu = ffmpeg({"-i", movie, "-f", "framemd5", "-"});
  ASSERT_THAT(on_cpu, testing::ContainsRegex("(\n0,[^\n]* [0-9a-f]{32}){2}"));
  EXPECT_EQ(ffmpeg({"-init_hw_device", "vulkan=vk:0", "-hwaccel", "vulkan", "-hwaccel_device", "vk",
                    "-hwaccel_output_format", "vulkan", "-i", movie, "-vf",
                    "hwdownload,format=yuv420p", "-f", "framemd5", "-"},
                   under_layer(forced, dump_dir.path())),
            on_cpu);
  expect_lowered_away(forced, dump_dir.path());
}

}  // namespace
}  // namespace downshift::test
