#pragma once

#include <gmock/gmock.h>

#include "tests/programs/under_layer.h"

namespace downshift::test {

inline std::string ffmpeg(std::vector<std::string> arguments, const Variables& variables = {}) {
  arguments.insert(arguments.begin(),
                   {require_installed(DOWNSHIFT_FFMPEG, "DOWNSHIFT_FFMPEG"), "-v", "error"});
  const Finished finished = run_program(arguments, variables);
  EXPECT_EQ(finished.status, 0) << finished.err;
  return finished.out;
}

inline constexpr const char* two_frames = "testsrc2=s=160x112:r=5:d=0.4";

inline std::vector<std::string> prores_arguments(const std::string& movie) {
  std::vector<std::string> arguments = {"-init_hw_device", "vulkan=vk:0", "-filter_hw_device",
                                        "vk"};
  arguments.insert(arguments.end(),
                   {"-f", "lavfi", "-i", two_frames, "-vf", "format=yuv422p10,hwupload", "-c:v",
                    "prores_ks_vulkan", movie});
  return arguments;
}

// Encodes on the device, and decodes on the CPU with these further arguments.
inline std::string encode_prores_and(std::vector<std::string> decoding,
                                     const Variables& variables) {
  const TemporaryFolder folder;
  const std::string movie = folder.path() / "out.mov";
  ffmpeg(prores_arguments(movie), variables);
  decoding.insert(decoding.begin(), {"-i", movie});
  return ffmpeg(decoding);
}

// A checksum for each frame.
inline std::string prores_round_trip(const Variables& variables) {
  return encode_prores_and({"-f", "framemd5", "-"}, variables);
}

inline double prores_decibels(const Variables& variables) {
  const std::string statistics = encode_prores_and(
      {"-f", "lavfi", "-i", two_frames, "-lavfi",
       "[1]format=yuv422p10[original];[0][original]psnr=stats_file=-", "-f", "null", "-"},
      variables);
  const std::string key = "psnr_avg:";
  return std::stod(statistics.substr(statistics.find(key) + key.size()));
}

inline void expect_ffv1_as_on_the_cpu(const Variables& variables) {
  const TemporaryFolder folder;
  const std::string movie = folder.path() / "ffv1.mkv";
  ffmpeg({"-f", "lavfi", "-i", two_frames, "-pix_fmt", "yuv420p", "-c:v", "ffv1", "-level", "3",
          "-coder", "range_tab", movie});

  const std::string on_cpu = ffmpeg({"-i", movie, "-f", "framemd5", "-"});
  ASSERT_THAT(on_cpu, testing::ContainsRegex("(\n0,[^\n]* [0-9a-f]{32}){2}"));
  EXPECT_EQ(ffmpeg({"-init_hw_device", "vulkan=vk:0", "-hwaccel", "vulkan", "-hwaccel_device", "vk",
                    "-hwaccel_output_format", "vulkan", "-i", movie, "-vf",
                    "hwdownload,format=yuv420p", "-f", "framemd5", "-"},
                   variables),
            on_cpu);
}

}  // namespace downshift::test
