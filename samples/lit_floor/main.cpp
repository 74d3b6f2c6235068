// Draws a tiled floor under a lamp, and writes the picture as a PNG. It knows nothing of Downshift.
//
// Its fragment shader says `precision mediump float` and works in centimetres. A desktop driver
// ignores that. With 16 bits, the square of the distance to the lamp overflows beyond 256 cm, so
// the light ends at a hard edge, and positions 80 m from the origin move in steps of 4 cm or more.

#include <cstdlib>
#include <iostream>

#include "samples/runtime/glsl.h"
#include "samples/runtime/graphics.h"
#include "samples/runtime/write_png.h"

namespace downshift::runtime {
namespace {

constexpr VkExtent2D floor_extent = {384, 216};

constexpr const char* whole_screen = R"(#version 460
layout(location = 0) out vec2 screen;
void main() {
  screen = vec2(gl_VertexIndex % 2, gl_VertexIndex / 2) * 4 - 1;
  gl_Position = vec4(screen, 0, 1);
})";

constexpr const char* lit_floor = R"(#version 320 es
precision mediump float;
layout(location = 0) in vec2 screen;
layout(location = 0) out uvec4 pixel;

const vec2 eye = vec2(8000, 8000);
const vec3 lamp = vec3(eye + vec2(0, 400), 120);

void main() {
  float depth = 520.0 / (screen.y + 1.6);
  vec2 position = eye + vec2(0.9 * screen.x, 1) * depth;

  vec2 in_tile = abs(fract(position / 64.0) - 0.5);
  float is_tile = 1.0 - smoothstep(0.36, 0.40, length(in_tile));
  vec3 color = mix(vec3(0.16, 0.36, 0.62), vec3(1, 0.86, 0.6), is_tile);

  vec3 to_lamp = lamp - vec3(position, 0);
  float distance_squared = dot(to_lamp, to_lamp);
  float light = to_lamp.z * inversesqrt(distance_squared);
  pixel = uvec4(255.0 * color * (0.08 + 0.92 * light), 255);
})";

void draw_floor(const char* path) {
  const Instance instance;
  const Device device(instance);
  const Canvas canvas(device, floor_extent);
  const GraphicsPipeline pipeline(
      device, canvas,
      {.vertex = {compile_glsl(VK_SHADER_STAGE_VERTEX_BIT, whole_screen)},
       .fragment = {compile_glsl(VK_SHADER_STAGE_FRAGMENT_BIT, lit_floor, SpirvVersion::v1_5,
                                 DebugInfo::lines)}});
  write_png(path, floor_extent, canvas.render([&](VkCommandBuffer commands) {
    pipeline.bind(commands);
    vkCmdDraw(commands, 3, 1, 0, 0);
  }));
  std::cout << "Drew the floor into " << path << '\n';
}

}  // namespace
}  // namespace downshift::runtime

int main(int argc, char** argv) try {
  if (argc != 2 || argv[1][0] == '-') {
    std::cerr << "Usage: lit_floor OUT.png\n";
    return 2;
  }
  downshift::runtime::draw_floor(argv[1]);
  return EXIT_SUCCESS;
} catch (const std::exception& error) {
  std::cerr << "lit_floor: " << error.what() << '\n';
  return EXIT_FAILURE;
}
