// The samples under `quirks`. All are portable but the one that is there to show `mediump`.

#include <gmock/gmock.h>

#include "tests/programs/read_png.h"
#include "tests/programs/under_layer.h"

namespace downshift::test {
namespace {

void expect_success(const std::vector<std::string>& command, const std::string& quirks,
                    const std::string& subgroup_size = "") {
  const TemporaryFolder dump_dir;
  Variables variables = under_layer({}, dump_dir.path());
  variables["VK_DOWNSHIFT_QUIRKS"] = quirks;
  variables["VK_DOWNSHIFT_SUBGROUP_SIZE"] = subgroup_size;
  const Finished finished = run_program(command, variables);
  EXPECT_EQ(finished.status, 0) << command.front() << '\n' << finished.out << finished.err;
}

std::vector<Color> picture_of(const std::string& sample, const std::string& quirks) {
  expect_success({sample, "picture.png"}, quirks);
  return read_png("picture.png");
}

// The share of pixels in which some channel is off by more than 8 of 255.
double visibly_different(const std::vector<Color>& a, const std::vector<Color>& b) {
  EXPECT_EQ(a.size(), b.size());
  double count = 0;
  for (size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    count +=
        std::ranges::equal(a[i], b[i], [](int x, int y) { return std::abs(x - y) <= 8; }) ? 0 : 1;
  }
  return count / static_cast<double>(a.size());
}

TEST(QuirkySamples, ThoseThatCheckThemselvesPass) {
  expect_success({DOWNSHIFT_CLUSTERED_SUM}, "all");
  expect_success({DOWNSHIFT_RADIX_SORT}, "all", "32");
  expect_success({DOWNSHIFT_SPARSE, DOWNSHIFT_SOURCE_DIR "/samples/sparse/example.mtx"}, "all");
}

TEST(QuirkySamples, TheStarsLookTheSame) {
  EXPECT_LT(visibly_different(picture_of(DOWNSHIFT_INDIRECT_SCENE, "all"),
                              picture_of(DOWNSHIFT_INDIRECT_SCENE, "none")),
            0.001);
}

TEST(QuirkySamples, TheFloorIsAsInTheManualAndOnlyMediumpBreaksIt) {
  const std::vector<Color> right = read_png(DOWNSHIFT_SOURCE_DIR "/docs/lit-floor.png");
  const std::vector<Color> broken = read_png(DOWNSHIFT_SOURCE_DIR "/docs/lit-floor-mediump.png");
  EXPECT_GT(visibly_different(right, broken), 0.5);
  EXPECT_LT(visibly_different(picture_of(DOWNSHIFT_LIT_FLOOR, "mediump"), broken), 0.02);
  EXPECT_LT(visibly_different(picture_of(DOWNSHIFT_LIT_FLOOR,
                                         "flush_denormals,round_toward_zero,loose_functions,"
                                         "fast_math,partial_subgroups,scalar_descriptors"),
                              right),
            0.001);
}

}  // namespace
}  // namespace downshift::test
