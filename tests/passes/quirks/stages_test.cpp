#include "samples/runtime/graphics.h"
#include "tests/passes/quirks/kernels.h"
#include "tests/support/features.h"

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

class MeshStages : public testing::TestWithParam<VkShaderStageFlagBits> {};

// The first workgroup's invocations each record their lane, their subgroup's lanes, and a half.
TEST_P(MeshStages, GetTheQuirksOfWorkgroups) {
  const bool is_task = GetParam() == VK_SHADER_STAGE_TASK_BIT_EXT;
  const std::string header =
      std::string(subgroup_glsl_header) + "#extension GL_EXT_mesh_shader : require\n";
  const std::string points = "layout(points, max_vertices = 1, max_primitives = 1) out;\n";
  const std::string recorder = R"(
      layout(local_size_x = 4, local_size_y = 4) in;
      layout(binding = 0) buffer Out { uint records[]; };
      void record() {
        mediump float narrow = float(2049 + gl_WorkGroupID.x);
        records[gl_LocalInvocationIndex] = gl_SubgroupInvocationID;
        records[16] = subgroupAdd(1u);
        records[17] = uint(narrow);
      })";
  runtime::GraphicsState state{
      .fragment = {compile_glsl(VK_SHADER_STAGE_FRAGMENT_BIT, "#version 460\nvoid main() {}")}};
  state.mesh = {compile_glsl(VK_SHADER_STAGE_MESH_BIT_EXT,
                             header + points + (is_task ? "void record() {}" : recorder) +
                                 "void main() { record(); SetMeshOutputsEXT(0, 0); }")};
  if (is_task) {
    state.task = {
        compile_glsl(VK_SHADER_STAGE_TASK_BIT_EXT,
                     header + recorder + "void main() { record(); EmitMeshTasksEXT(0, 0, 0); }")};
  }

  const Gpu gpu(with_quirks("all"));
  const runtime::Buffer records(gpu.device(), Words(18));
  const runtime::Canvas canvas(gpu.device(), {1, 1});
  const runtime::GraphicsPipeline pipeline(gpu.device(), canvas, state, {.buffers = {records}});
  const auto draw_mesh_tasks = reinterpret_cast<PFN_vkCmdDrawMeshTasksEXT>(
      vkGetDeviceProcAddr(gpu.device().handle(), "vkCmdDrawMeshTasksEXT"));
  canvas.render([&](VkCommandBuffer commands) {
    pipeline.bind(commands);
    draw_mesh_tasks(commands, 1, 1, 1);
  });
  // Four of the eight lanes run, down a column.
  EXPECT_EQ(records.read(), (Words{0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 2048}));
}

std::vector<VkShaderStageFlagBits> mesh_stages_of_eight_lanes() {
  if (driver_abilities().mesh_shader.taskShader == VK_FALSE || current_driver().lanes != 8) {
    return {};
  }
  return {VK_SHADER_STAGE_TASK_BIT_EXT, VK_SHADER_STAGE_MESH_BIT_EXT};
}

INSTANTIATE_TEST_SUITE_P(, MeshStages, testing::ValuesIn(mesh_stages_of_eight_lanes()));
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(MeshStages);

}  // namespace
}  // namespace downshift::test
