// What emulated draw parameters add to the recording of a direct draw, the driver's share included.

#include "bench/compare.h"
#include "samples/runtime/glsl.h"
#include "samples/runtime/graphics.h"
#include "samples/runtime/secondary.h"
#include "tests/support/environment.h"

namespace downshift::bench {
namespace {

using runtime::compile_glsl;

constexpr uint32_t draws = 10000;
constexpr double target_ns = 100;

runtime::GraphicsState points_at(const std::string& x) {
  return {
      .vertex = {compile_glsl(VK_SHADER_STAGE_VERTEX_BIT,
                              "#version 460\nvoid main() { gl_PointSize = 1; gl_Position = vec4(" +
                                  x + ", 0, 0, 1); }")},
      .fragment = {compile_glsl(VK_SHADER_STAGE_FRAGMENT_BIT, "#version 460\nvoid main() {}")},
      .topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST};
}

class Recorder {
 public:
  Recorder(std::vector<runtime::Layer> layers, const std::string& x)
      : instance_({.layers = std::move(layers)}),
        device_(instance_),
        canvas_(device_, {1, 1}),
        pipeline_(device_, canvas_, points_at(x)),
        commands_(device_) {}

  // Each draw's first instance is `step` more than the one before.
  void record(uint32_t step) const {
    VkCommandBuffer commands = commands_.begin(canvas_.render_pass());
    pipeline_.bind(commands);
    for (uint32_t draw = 0; draw < draws; ++draw) {
      vkCmdDraw(commands, 1, 1, 0, draw * step);
    }
    commands_.end();
  }

 private:
  runtime::Instance instance_;
  runtime::Device device_;
  runtime::Canvas canvas_;
  runtime::GraphicsPipeline pipeline_;
  runtime::SecondaryCommands commands_;
};

void direct_draws(benchmark::State& state, const char* driver, uint32_t step) {
  test::select_driver(driver);
  const Recorder bare({}, "gl_InstanceIndex");
  const Recorder emulated({{test::downshift_layer, {{"force_lower", "draw_parameters"}}}},
                          "gl_BaseVertex + gl_BaseInstance + gl_DrawID");
  compare(state,
          {.baseline = [&] { bare.record(step); }, .subject = [&] { emulated.record(step); }});

  const auto ns_per_draw = [&](const char* side) {
    return 1e6 * state.counters[side].value / static_cast<double>(state.iterations()) / draws;
  };
  state.counters["added_ns"] = ns_per_draw("subject") - ns_per_draw("baseline");
  state.counters["target"] = 1 + target_ns / ns_per_draw("baseline");
}

BENCHMARK_CAPTURE(direct_draws, swiftshader_new_bases, "swiftshader", 1);
BENCHMARK_CAPTURE(direct_draws, swiftshader_same_bases, "swiftshader", 0);
BENCHMARK_CAPTURE(direct_draws, lavapipe_new_bases, "lavapipe8", 1);
BENCHMARK_CAPTURE(direct_draws, lavapipe_same_bases, "lavapipe8", 0);

}  // namespace
}  // namespace downshift::bench
