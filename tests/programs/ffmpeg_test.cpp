#include "tests/programs/ffmpeg.h"

#include <gmock/gmock.h>

#include "tests/support/dumps.h"
#include "tests/support/effort.h"

namespace downshift::test {
namespace {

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

// Its DCT lacks a barrier, and counts on the eight invocations of a row running together.
TEST(FFmpeg, ProResSurvivesEveryQuirkButTiledLanes) {
  const TemporaryFolder dump_dir;
  Variables variables = under_layer({}, dump_dir.path());
  variables["VK_DOWNSHIFT_QUIRKS"] =
      "mediump,flush_denormals,round_toward_zero,loose_functions,fast_math,partial_subgroups,"
      "reverse_order,scalar_descriptors";
  EXPECT_GT(prores_decibels(variables), 45);
  variables["VK_DOWNSHIFT_QUIRKS"] = "tiled_lanes";
  EXPECT_LT(prores_decibels(variables), 20);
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

// Its loop counter picks an image. Lavapipe aborts unless it can see that the counter is uniform.
TEST(FFmpeg, ScoresSceneChangesAlikeInWiderSubgroups) {
  constexpr const char* filters =
      "format=yuv420p,hwupload,scdet_vulkan,hwdownload,format=yuv420p,metadata=print:file=-";
  const auto scores = [&](const Variables& variables) {
    return ffmpeg({"-init_hw_device", "vulkan=vk:0", "-filter_hw_device", "vk", "-f", "lavfi", "-i",
                   two_frames, "-vf", filters, "-f", "null", "-"},
                  variables);
  };
  const std::string native = scores({});
  ASSERT_THAT(native, testing::ContainsRegex("score=[1-9]"));
  for (const char* size : {"16", "32"}) {
    const TemporaryFolder dump_dir;
    Variables widened = under_layer({}, dump_dir.path());
    widened["VK_DOWNSHIFT_SUBGROUP_SIZE"] = size;
    EXPECT_EQ(scores(widened), native) << size;
    EXPECT_FALSE(read_dumps(dump_dir.path()).at(0).lowered.empty());
  }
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
  const TemporaryFolder dump_dir;
  expect_ffv1_as_on_the_cpu(under_layer(forced, dump_dir.path()));
  expect_lowered_away(forced, dump_dir.path());
}

}  // namespace
}  // namespace downshift::test
