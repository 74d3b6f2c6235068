#include <gmock/gmock.h>

#include "samples/runtime/graphics.h"
#include "tests/passes/types/mixes.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

using runtime::Pixel;
using runtime::SpirvVersion;

constexpr const char* vertex_frame = R"(
${declarations}
void main() {
  const uint z = gl_InstanceIndex;
  gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1);
  ${body}
})";

// The one pixel of a triangle, which the vertex shader's `body` sets the outputs for.
Pixel draw(const Gpu& gpu, const std::string& interface, const std::string& body,
           const std::string& color) {
  const std::string vertex = substitute(
      vertex_frame, {{"declarations", substitute(interface, {{"way", "out"}})}, {"body", body}});
  const std::string fragment = substitute(interface, {{"way", "in"}}) +
                               "layout(location = 0) out uvec4 color;\n"
                               "void main() { const uint z = uint(gl_FragCoord.x); color = " +
                               color + "; }";
  const runtime::Canvas canvas(gpu.device(), {1, 1});
  const runtime::GraphicsPipeline pipeline(
      gpu.device(), canvas,
      {.vertex = {compile_with_types(vertex, SpirvVersion::v1_5, VK_SHADER_STAGE_VERTEX_BIT)},
       .fragment = {
           compile_with_types(fragment, SpirvVersion::v1_3, VK_SHADER_STAGE_FRAGMENT_BIT)}});
  return canvas
      .render([&](VkCommandBuffer commands) {
        pipeline.bind(commands);
        vkCmdDraw(commands, 3, 1, 0, 0);
      })
      .front();
}

class DrawingWideTypes : public testing::TestWithParam<Mix> {};

TEST_P(DrawingWideTypes, PassBetweenStages) {
  const Gpu gpu(GetParam().options());
  const Pixel pixel = draw(gpu, R"(
    layout(location = 0) flat ${way} double first;
    layout(location = 0, component = 2) flat ${way} double second;
    layout(location = 1) flat ${way} u64vec3 triple;
    layout(location = 3) ${way} Block { flat dmat2 matrix; flat uint word; flat dvec4 quads[2]; } block;)",
                           R"(
    first = int64BitsToDouble(-5l << 32);
    second = 1 + 1.0lf / 1099511627776.0lf;
    triple = u64vec3(1, 2, 3) << 32;
    triple[z + 2] = 7ul << 32;
    block.matrix = dmat2(1, 2, 3, 4);
    block.word = 100;
    block.quads[z] = dvec4(5, 6, 7, 8);
    block.quads[1] = dvec4(0);
    block.quads[1].w = 9;)",
                           R"(uvec4(doubleBitsToInt64(first) >> 32, unpackDouble2x32(second).x,
                                    (triple[z + 1] + 16 * triple.z) >> 32,
                                    block.word + uint(block.matrix[1][z] + block.quads[0].z * block.quads[z + 1].w)))");
  EXPECT_EQ(pixel, (Pixel{~4U, 1U << 12, 0x72, 100 + 3 + 63}));
}

INSTANTIATE_TEST_SUITE_P(, DrawingWideTypes, testing::ValuesIn(mixes({{Feature::int64}})),
                         testing::PrintToStringParamName());

class DrawingNarrowTypes : public testing::TestWithParam<Mix> {};

TEST_P(DrawingNarrowTypes, PassBetweenStages) {
  const Gpu gpu(GetParam().options());
  ASSERT_TRUE(gpu.presented().features11.storageInputOutput16);
  const Pixel pixel = draw(gpu, R"(
    layout(location = 0) flat ${way} i16vec2 pair;
    layout(location = 0, component = 2) flat ${way} int16_t third;
    layout(location = 1) ${way} f16vec2 smooth_halves[2];
    layout(location = 3) ${way} Block { flat uint16_t unused; float real; } block;)",
                           R"(
    pair = i16vec2(-2, 3);
    third = int16_t(-32768);
    smooth_halves[z] = f16vec2(gl_VertexIndex == 1 ? 6 : 0, 0.25);
    smooth_halves[1] = f16vec2(0);
    block.unused = uint16_t(0);
    block.real = 2.5;)",
                           R"(uvec4(pair[z], third, packFloat2x16(smooth_halves[z]),
                                    interpolateAtCentroid(block.real)))");
  EXPECT_EQ(pixel, (Pixel{~1U, 0xFFFF8000, 0x34003E00, 2}));
}

INSTANTIATE_TEST_SUITE_P(, DrawingNarrowTypes, testing::ValuesIn(mixes({{Feature::storage16}})),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace downshift::test
