#include <gmock/gmock.h>

#include "samples/runtime/graphics.h"
#include "tests/layer/draw/program.h"

namespace downshift::test::draw {
namespace {

using runtime::compile_glsl;
using testing::HasSubstr;
using testing::Not;

TEST(MeshShaders, KeepTheirOwnDrawIndex) {
  const Gpu gpu({.force_lower = {Feature::draw_parameters}});
  const runtime::Shader mesh{compile_glsl(VK_SHADER_STAGE_MESH_BIT_EXT, R"(#version 460
#extension GL_EXT_mesh_shader : require
layout(points, max_vertices = 1, max_primitives = 1) out;
layout(binding = 0) buffer Log { uint counts[]; };
void main() {
  atomicAdd(counts[gl_DrawID], 1);
  SetMeshOutputsEXT(0, 0);
})")};
  const runtime::Shader fragment{compile_glsl(VK_SHADER_STAGE_FRAGMENT_BIT, R"(#version 460
layout(location = 0) out uvec4 color;
void main() { color = uvec4(0); })")};
  const runtime::Canvas canvas(gpu.device(), {1, 1});
  const runtime::Buffer counts(gpu.device(), Words(3));
  const runtime::Buffer arguments(gpu.device(), Words{4, 1, 1, 2, 1, 1, 3, 1, 1});
  const runtime::GraphicsPipeline pipeline(gpu.device(), canvas,
                                           {.fragment = fragment, .mesh = mesh}, {{counts}});
  canvas.render([&](VkCommandBuffer commands) {
    pipeline.bind(commands);
    DEVICE_COMMAND(gpu.device(), vkCmdDrawMeshTasksIndirectEXT)(
        commands, arguments.handle(), 0, 3, sizeof(VkDrawMeshTasksIndirectCommandEXT));
  });
  EXPECT_EQ(counts.read(), (Words{4, 2, 3}));
  EXPECT_THAT(gpu.lowered_assembly(mesh.code), Not(HasSubstr("downshift_draw")));
}

}  // namespace
}  // namespace downshift::test::draw
