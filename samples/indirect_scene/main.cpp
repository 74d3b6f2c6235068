// Draws rows of stars with one indirect call, and writes the picture as a PNG. It knows nothing of
// Downshift: it asks the device what it can do, as any application would.
//
// All stars share one vertex buffer, and all instances another. DrawIndex gives a star its row and
// its colour, BaseInstance its column, and BaseVertex the light on its facets.

#include <cmath>
#include <cstdlib>
#include <iostream>
#include <numbers>

#include "samples/runtime/glsl.h"
#include "samples/runtime/graphics.h"
#include "samples/runtime/write_png.h"

namespace downshift::runtime {
namespace {

constexpr VkExtent2D extent = {512, 256};
constexpr uint32_t rows = 4;
constexpr uint32_t most_corners = 2 * (rows + 3);

// Corners lie on whole pixels, so that every rasterizer covers the same ones.
constexpr const char* vertex_shader = R"(#version 460
layout(location = 0) in ivec2 corner;
layout(location = 1) in int percent;
layout(location = 0) flat out uvec4 color;

const uvec3 hues[] = {{255, 196, 61}, {239, 71, 111}, {6, 214, 160}, {76, 154, 255}};

void main() {
  ivec2 cell = ivec2(gl_InstanceIndex - gl_BaseInstance, gl_DrawID);
  ivec2 pixel = 64 * cell + 32 + sign(corner) * (abs(corner) * percent / 100);
  gl_Position = vec4(vec2(pixel) / vec2(256, 128) - 1, 0, 1);
  bool is_lit = (gl_VertexIndex - gl_BaseVertex) % 2 == 0;
  color = uvec4(hues[gl_DrawID] * (is_lit ? 5 : 3) / 5, 255);
})";

constexpr const char* fragment_shader = R"(#version 460
layout(location = 0) flat in uvec4 color;
layout(location = 0) out uvec4 pixel;
void main() { pixel = color; })";

using Corner = std::array<int32_t, 2>;

struct Scene {
  std::vector<Corner> corners;
  std::vector<int32_t> sizes;  // Of each instance, in percent.
  std::vector<VkDrawIndexedIndirectCommand> draws;
};

// The centre, and then the outline with its first corner at both ends.
void add_star(std::vector<Corner>& corners, uint32_t outline) {
  corners.push_back({0, 0});
  for (uint32_t i = 0; i <= outline; ++i) {
    const double angle = 2 * std::numbers::pi * (i % outline) / outline;
    const double radius = i % 2 == 0 ? 30 : 13;
    corners.push_back({static_cast<int32_t>(std::lround(radius * std::sin(angle))),
                       static_cast<int32_t>(std::lround(-radius * std::cos(angle)))});
  }
}

Scene make_scene() {
  Scene scene;
  for (uint32_t row = 0; row < rows; ++row) {
    scene.corners.emplace_back();  // Unused, so that stars start at odd and even vertices in turn.
    const uint32_t outline = most_corners - 2 * row;
    const uint32_t stars = 8 - row;
    scene.draws.push_back({.indexCount = 3 * outline,
                           .instanceCount = stars,
                           .vertexOffset = static_cast<int32_t>(scene.corners.size()),
                           .firstInstance = count_of(scene.sizes)});
    add_star(scene.corners, outline);
    for (uint32_t star = 0; star < stars; ++star) {
      scene.sizes.push_back(static_cast<int32_t>(100 - 8 * star));
    }
  }
  return scene;
}

// A fan around vertex 0, of which each star takes what it needs.
std::vector<uint32_t> fan_indices() {
  std::vector<uint32_t> indices;
  for (uint32_t corner = 1; corner <= most_corners; ++corner) {
    indices.insert(indices.end(), {corner, corner + 1, 0});
  }
  return indices;
}

std::vector<Pixel> draw(const Device& device, const Scene& scene) {
  const Canvas canvas(device, extent);
  const GraphicsPipeline pipeline(
      device, canvas,
      {.vertex = {compile_glsl(VK_SHADER_STAGE_VERTEX_BIT, vertex_shader)},
       .fragment = {compile_glsl(VK_SHADER_STAGE_FRAGMENT_BIT, fragment_shader)},
       .vertex_bindings = {{0, sizeof(Corner), VK_VERTEX_INPUT_RATE_VERTEX},
                           {1, sizeof(int32_t), VK_VERTEX_INPUT_RATE_INSTANCE}},
       .vertex_attributes = {{0, 0, VK_FORMAT_R32G32_SINT}, {1, 1, VK_FORMAT_R32_SINT}}});
  const Buffer corners(device, scene.corners);
  const Buffer sizes(device, scene.sizes);
  const Buffer indices(device, fan_indices());
  const Buffer draws(device, scene.draws, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);

  return canvas.render([&](VkCommandBuffer commands) {
    const std::array buffers = {corners.handle(), sizes.handle()};
    const std::array<VkDeviceSize, 2> offsets{};
    pipeline.bind(commands);
    vkCmdBindVertexBuffers(commands, 0, count_of(buffers), buffers.data(), offsets.data());
    vkCmdBindIndexBuffer(commands, indices.handle(), 0, VK_INDEX_TYPE_UINT32);
    vkCmdDrawIndexedIndirect(commands, draws.handle(), 0, count_of(scene.draws),
                             sizeof(VkDrawIndexedIndirectCommand));
  });
}

int run(const char* path) {
  const Instance instance;
  const Device device(instance);
  const Abilities& abilities = device.abilities();
  const bool has_parameters = abilities.features11.shaderDrawParameters == VK_TRUE;
  std::cout << "Device: " << abilities.properties.deviceName << '\n'
            << "Shader draw parameters: " << (has_parameters ? "supported" : "missing") << '\n';
  if (!has_parameters) {
    std::cout << "This program cannot run here.\n";
    return EXIT_FAILURE;
  }

  const Scene scene = make_scene();
  write_png(path, extent, draw(device, scene));
  std::cout << "Drew " << scene.sizes.size() << " stars with one call, into " << path << '\n';
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace downshift::runtime

int main(int argc, char** argv) try {
  if (argc != 2 || argv[1][0] == '-') {
    std::cerr << "Usage: indirect_scene OUT.png\n";
    return 2;
  }
  return downshift::runtime::run(argv[1]);
} catch (const std::exception& error) {
  std::cerr << "indirect_scene: " << error.what() << '\n';
  return EXIT_FAILURE;
}
