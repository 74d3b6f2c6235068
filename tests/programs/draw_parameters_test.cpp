// Whole programs that need draw parameters, on SwiftShader, which lacks them.

#include <gmock/gmock.h>

#include <array>
#include <set>

#include "tests/programs/read_png.h"
#include "tests/programs/under_layer.h"

namespace downshift::test {
namespace {

using testing::HasSubstr;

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

// The program never ends by itself. This copies the screen once that has changed a few times.
constexpr const char* watch_gears = R"(
  "$0" & gears=$!
  for change in 1 2 3 4 5; do
    until now=$(cksum < Xvfb_screen0); [ "$now" != "$before" ]; do
      kill -0 $gears || exit
      sleep 0.1
    done
    before=$now
  done
  kill -STOP $gears && cp Xvfb_screen0 screen.xwd; kill -KILL $gears)";

Finished run_gears(const Variables& variables) {
  return run_program(
      {"timeout", "120", require_installed(DOWNSHIFT_XVFB_RUN, "DOWNSHIFT_XVFB_RUN"),
       "--auto-servernum", "--server-args=-fbdir . -screen 0 300x300x24", "bash", "-c", watch_gears,
       require_installed(DOWNSHIFT_VKD3D_GEARS, "DOWNSHIFT_VKD3D_GEARS")},
      variables);
}

TEST(Vkd3dGears, TurnOnSwiftShaderOnlyWithTheLayer) {
  select_driver("swiftshader");
  EXPECT_THAT(run_gears({}).err, HasSubstr("\"VK_KHR_shader_draw_parameters\" is not supported"));

  const TemporaryFolder dump_dir;
  const Finished finished = run_gears(under_layer({}, dump_dir.path()));
  ASSERT_EQ(finished.status, 0) << finished.err;
  const std::string screen = read_text("screen.xwd");
  // The file ends with the pixels, as blue, green, red and padding. Each gear has one of the three.
  std::array<int, 3> strong{};
  for (size_t at = screen.size() - size_t{4} * 300 * 300; at < screen.size(); at += 4) {
    const auto is_strong = [&](size_t channel) {
      return static_cast<uint8_t>(screen[at + channel % 3]) > 127;
    };
    for (size_t channel = 0; channel < 3; ++channel) {
      strong[channel] += is_strong(channel) && !is_strong(channel + 1) ? 1 : 0;
    }
  }
  EXPECT_THAT(strong, testing::Each(testing::Gt(1000)));
}

}  // namespace
}  // namespace downshift::test
