#include "samples/runtime/graphics.h"
#include "tests/passes/quirks/kernels.h"

namespace downshift::test {
namespace {

using runtime::compile_glsl;
using runtime::Pixel;
using testing::Each;

// Fills a small canvas. The vertex shader sets `passed`, and the fragment shader sets `color`.
std::vector<Pixel> draw_with(const Gpu& gpu, const std::string& vertex,
                             const std::string& fragment) {
  const std::string header = std::string(subgroup_glsl_header) +
                             "layout(binding = 0) readonly buffer In { uint inp[]; };\n";
  const runtime::Buffer input(gpu.device(), counting_words());
  const runtime::Canvas canvas(gpu.device(), {8, 8});
  const runtime::GraphicsPipeline pipeline(
      gpu.device(), canvas,
      {.vertex = {compile_glsl(VK_SHADER_STAGE_VERTEX_BIT, header + R"(
           layout(location = 0) flat out vec4 passed;
           layout(location = 1) flat out mediump float written_narrow;
           layout(location = 2) flat out highp float read_narrow;
           void main() {
             gl_Position = vec4(gl_VertexIndex % 2 * 4 - 1, gl_VertexIndex / 2 * 4 - 1, 0, 1);
             read_narrow = float(inp[2049]);
             written_narrow = float(inp[2049]);)" + vertex + "}")},
       .fragment = {compile_glsl(VK_SHADER_STAGE_FRAGMENT_BIT, header + R"(
           layout(location = 0) flat in vec4 passed;
           layout(location = 1) flat in highp float written_narrow;
           layout(location = 2) flat in mediump float read_narrow;
           layout(location = 0) out uvec4 color;
           void main() {)" + fragment + "}")}},
      {.buffers = {input}});
  return canvas.render([&](VkCommandBuffer commands) {
    pipeline.bind(commands);
    vkCmdDraw(commands, 3, 1, 0, 0);
  });
}

TEST(DrawingWithQuirks, MediumpNarrowsEitherEndOfAnInterface) {
  EXPECT_THAT(draw_with(Gpu(with_quirks("mediump")), "passed = vec4(inp[2049]);",
                        "color = uvec4(written_narrow, read_narrow, passed.xy);"),
              Each(Pixel{2048, 2048, 2049, 2049}));
}

TEST(DrawingWithQuirks, ArithmeticChangesInBothStages) {
  const std::string results = R"(uvec4(
      packHalf2x16(vec2(inp[2051], 0)),
      unpackHalf2x16(inp[1]).x * 1e9,
      (floatBitsToUint(tanh(float(inp[100]))) & 0x7FFFFFFF) > 0x7F800000,
      isinf(1 / float(inp[0]))))";
  const Gpu gpu(with_quirks("all"));
  const Pixel expected = {26625, 0, 1, 0};
  EXPECT_THAT(draw_with(gpu, "passed = vec4(" + results + ");", "color = uvec4(passed);"),
              Each(expected));
  EXPECT_THAT(draw_with(gpu, "passed = vec4(0);", "color = " + results + ";"), Each(expected));
}

TEST(DrawingWithQuirks, PartialSubgroupsKeepTheQuadsOfFragments) {
  const std::string fragment = R"(
      color = uvec4(subgroupAdd(1u), gl_SubgroupSize, gl_SubgroupInvocationID < 4,
                    abs(subgroupQuadSwapHorizontal(gl_FragCoord.x) - gl_FragCoord.x));)";
  EXPECT_THAT(draw_with(Gpu(with_quirks("partial_subgroups", {.subgroup_size = 16})),
                        "passed = vec4(0);", fragment),
              Each(Pixel{4, 16, 1, 1}));
}

}  // namespace
}  // namespace downshift::test
