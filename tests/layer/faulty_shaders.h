#pragma once

#include <gmock/gmock.h>

#include <string>

#include "base/hash.h"
#include "samples/runtime/graphics.h"
#include "tests/support/gpu.h"

// Shaders that index out of bounds, for the tests of how findings are delivered.
namespace downshift::test {

inline constexpr uint32_t faulty_invocations = 2;

inline GpuOptions checking_bounds() {
  return {.settings = {{"checks", "bounds"}, {"log_findings", "false"}}};
}

// Indexes an array of 4 with the first word of binding 0. Each `variant` is a different shader.
inline Words indexing_shader(uint32_t variant,
                             runtime::SpirvVersion version = runtime::SpirvVersion::v1_3) {
  return runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT,
                               R"(#version 450
      layout(local_size_x = 2) in;
      layout(binding = 0) buffer Data { uint index; uint result; };
      void main() {
        uint table[4] = uint[](1, 2, 3, )" +
                                   std::to_string(variant) + R"();
        result = table[index];
      })",
                               version);
}

inline runtime::GraphicsState faulty_graphics() {
  return {.vertex = {runtime::compile_glsl(VK_SHADER_STAGE_VERTEX_BIT, R"(#version 450
      void main() {
        float depths[2] = float[](0, 0);
        gl_Position = vec4(4 * (gl_VertexIndex & ivec2(1, 2)) - 1, depths[gl_VertexIndex], 1);
      })")},
          .fragment = {runtime::compile_glsl(VK_SHADER_STAGE_FRAGMENT_BIT, R"(#version 450
      layout(location = 0) out uvec4 color;
      void main() {
        uint shades[2] = uint[](1, 2);
        color = uvec4(shades[int(gl_FragCoord.x) + int(gl_FragCoord.y)]);
      })")}};
}

inline auto is_wild_index(uint32_t index) {
  return testing::AllOf(testing::StartsWith("finding: "), testing::HasSubstr(": bounds: "),
                        testing::HasSubstr("table with " + std::to_string(index) + ","));
}

inline auto is_faulty_vertex() {
  return testing::HasSubstr("vertex 2 of instance 0 indexes depths with 2");
}

// On a canvas of 2 by 2.
inline auto is_faulty_pixel() {
  return testing::HasSubstr("pixel (1, 1) indexes shades with 2");
}

}  // namespace downshift::test
