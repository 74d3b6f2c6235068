// Whole programs that need draw parameters, on SwiftShader, which lacks them.

#include <gmock/gmock.h>
#include <png.h>

#include <array>
#include <set>

#include "tests/programs/under_layer.h"
#include "tests/support/dumps.h"

namespace downshift::test {
namespace {

using testing::HasSubstr;
using Color = std::array<uint8_t, 3>;

std::vector<Color> read_png(const std::filesystem::path& file) {
  png_image image{.version = PNG_IMAGE_VERSION};
  EXPECT_NE(png_image_begin_read_from_file(&image, file.c_str()), 0) << image.message;
  image.format = PNG_FORMAT_RGB;
  std::vector<Color> pixels(size_t{image.width} * image.height);
  EXPECT_NE(png_image_finish_read(&image, nullptr, pixels.data(), 0, nullptr), 0) << image.message;
  return pixels;
}

std::vector<Color> draw_scene(const Variables& variables) {
  const TemporaryFolder folder;
  const Finished finished =
      run_program({DOWNSHIFT_INDIRECT_SCENE, folder.path() / "a.png"}, variables);
  EXPECT_EQ(finished.status, 0) << finished.out;
  EXPECT_EQ(finished.err, "");
  return read_png(folder.path() / "a.png");
}

TEST(IndirectScene, IsTheSameOnSwiftShaderWithTheLayerAsOnLavapipeWithout) {
  select_driver("lavapipe8");
  const std::vector<Color> native = draw_scene({});
  // The background, and a light and a dark shade for each of four draws.
  EXPECT_EQ(std::set(native.begin(), native.end()).size(), 9);

  select_driver("swiftshader");
  EXPECT_THAT(run_program({DOWNSHIFT_INDIRECT_SCENE, "a.png"}).out, HasSubstr("cannot run here"));
  const TemporaryFolder dump_dir;
  EXPECT_TRUE(draw_scene(under_layer({}, dump_dir.path())) == native);
}

}  // namespace
}  // namespace downshift::test
