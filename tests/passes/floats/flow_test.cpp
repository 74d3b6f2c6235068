// Doubles in loops that each invocation leaves in its own time. The library's sum has a branch of
// its own, which the infinities here take.

#include <gtest/gtest.h>

#include <bit>

#include "samples/runtime/graphics.h"
#include "tests/support/gpu.h"
#include "tests/support/optimize.h"

namespace downshift::test {
namespace {

constexpr uint32_t count = 32;

constexpr const char* orbit_glsl = R"(#version 450
#extension GL_KHR_shader_subgroup_shuffle : enable
double orbit(uint index) {
  double offset = double(index) / 4 - 2.9lf;
  double x = 0;
  uint steps = 0;
  do {
    x = x * x + offset;
  } while (++steps < index % 13);
  return x;
})";

// The same on the host, as bits.
uint64_t orbit(uint32_t index) {
  const double offset = index / 4.0 - 2.9;
  double x = 0;
  for (uint32_t step = 0; step < std::max(index % 13, 1U); ++step) {
    x = x * x;
    x += offset;
  }
  return std::bit_cast<uint64_t>(x);
}

Words compile(VkShaderStageFlagBits stage, const char* source) {
  return runtime::compile_glsl(stage, std::string(orbit_glsl) + source);
}

TEST(Flow, DoublesLeaveDivergentLoopsAndCrossWiderSubgroups) {
  const Gpu gpu({.force_lower = {Feature::float64}, .subgroup_size = count});
  const Words code = optimized(compile(VK_SHADER_STAGE_COMPUTE_BIT, R"(
    layout(local_size_x = 32) in;
    layout(binding = 1) buffer Output { double results[]; };
    void main() {
      results[gl_SubgroupInvocationID] = subgroupShuffleXor(orbit(gl_SubgroupInvocationID), 31);
    })"));
  const Words results = gpu.compute({code}, {}, 2 * size_t{count});
  for (size_t i = 0; i < count; ++i) {
    EXPECT_EQ(uint64_t{results[2 * i + 1]} << 32 | results[2 * i],
              orbit(static_cast<uint32_t>(i ^ 31)))
        << i;
  }
}

TEST(Drawing, VertexAndFragmentShadersComputeInDoubles) {
  const Gpu gpu({.force_lower = {Feature::float64}});
  const Words vertex = compile(VK_SHADER_STAGE_VERTEX_BIT, R"(
    layout(location = 0) flat out double from_vertex;
    void main() {
      gl_Position = vec4((gl_VertexIndex + 0.5) / 16 - 1, 0, 0, 1);
      gl_PointSize = 1;
      from_vertex = orbit(gl_VertexIndex);
    })");
  const Words fragment = compile(VK_SHADER_STAGE_FRAGMENT_BIT, R"(
    layout(location = 0) flat in double from_vertex;
    layout(location = 0) out uvec4 color;
    void main() {
      color = uvec4(unpackDouble2x32(from_vertex), unpackDouble2x32(orbit(uint(gl_FragCoord.x))));
    })");

  const runtime::Canvas canvas(gpu.device(), {count, 1});
  const runtime::GraphicsPipeline pipeline(
      gpu.device(), canvas,
      {.vertex = {vertex}, .fragment = {fragment}, .topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST});
  const std::vector<runtime::Pixel> pixels = canvas.render([&](VkCommandBuffer commands) {
    pipeline.bind(commands);
    vkCmdDraw(commands, count, 1, 0, 0);
  });
  for (uint32_t i = 0; i < count; ++i) {
    const auto [low, high] = std::bit_cast<std::array<uint32_t, 2>>(orbit(i));
    EXPECT_EQ(pixels[i], (runtime::Pixel{low, high, low, high})) << i;
  }
  EXPECT_TRUE(gpu.rewrote(vertex) && gpu.rewrote(fragment));
}

}  // namespace
}  // namespace downshift::test
