// The checks for bounds and uniformity.

#include <gmock/gmock.h>

#include "passes/lower.h"
#include "tests/passes/checks/checked_gpu.h"

namespace downshift::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Bounds, EndAtTheLastElementAndWildAccessesAreHarmless) {
  const std::string source = R"(struct Row { uint cells[3]; uint after; };
    shared Row rows[2];
    uint table[4] = {1, 2, 3, 4};
    void main() {
      uint step = inp[FAULTY];
      uint local[2] = {5, 6};
      uvec3 vector = uvec3(7, 8, 9);
      mat2 matrix = mat2(10, 11, 12, 13);
      rows[0] = rows[1] = Row(uint[](0, 0, 0), 14);
      o[0] = local[1 + step];  // finds bounds: indexes local with 2, but its length is 2
      o[1] = table[-int(step)];  // finds bounds: indexes table with -1
      o[2] = vector[2 + step];  // finds bounds: indexes vector with 3
      o[3] = uint(matrix[1 + step].y);  // finds bounds: indexes matrix with 2
      rows[1].cells[2 + step] = 15;  // finds bounds: indexes rows[1].cells with 3, but its length is 3
      atomicAdd(rows[1 + 1000000 * step].cells[0], 16);  // finds bounds: indexes rows with 1000001
      o[4] = rows[1].after + rows[0].cells[0] + rows[1].cells[0];
      o[5] = inp[8191 + step];  // finds bounds: indexes inp with 8192, but its length is 8192
      o[255 + step] = 1;  // finds bounds: indexes o with 256
    })";
  CheckedGpu gpu;
  EXPECT_THAT(first_words(gpu.run(source), 6), ElementsAre(0, 0, 0, 0, 14, 0));
  EXPECT_THAT(first_words(gpu.run(source, {CheckedGpu::Twin::corrected}), 6),
              ElementsAre(6, 1, 9, 13, 30, 8191));
}

TEST(Bounds, SpareBuffersUnderRobustness) {
  CheckedGpu({.robustness = runtime::Robustness::on}).run("void main() { o[inp[5000]] = 1; }");
}

TEST(Bounds, CoverPushConstantsAndFollowSpecialization) {
  CheckedGpu gpu;
  const Words code = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 460
      layout(constant_id = 0) const uint length = 2;
      layout(push_constant) uniform Push { uint index; uint table[3]; } push;
      layout(binding = 0) buffer Out { uint o[]; };
      shared uint cells[length];
      void main() { cells[push.index] = 1; o[0] = cells[push.index] + push.table[push.index]; })");
  const runtime::Buffer out(gpu.device(), sizeof(uint32_t));
  runtime::Kernel(gpu.device(), {code, {{0, runtime::bytes_of(4U)}}},
                  {{out}, runtime::bytes_of(std::array{3U, 7U, 7U, 7U})})
      .dispatch();
  EXPECT_THAT(gpu.take_messages(),
              ElementsAre(HasSubstr("indexes push.table with 3, but its length is 3")));
  EXPECT_THAT(out.read(), ElementsAre(1));
}

TEST(Checks, LeaveAloneAShaderThatAnalysisProvesSafe) {
  CheckedGpu gpu({.robustness = runtime::Robustness::on});
  const Words code = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 460
      layout(local_size_x = 8) in;
      layout(binding = 0) readonly buffer In { uint inp[]; };
      layout(binding = 1) buffer Out { uint o[]; };
      const uint table[8] = {1, 2, 3, 4, 5, 6, 7, 8};
      void main() {
        uint i = gl_LocalInvocationIndex;
        uint sum = table[i] + table[inp[0] & 7] + table[inp[0] % 5];
        for (int k = 0; k < 8; ++k) sum += table[k] << k;
        barrier();
        if (inp[0] < 8) o[i] = sum / 3;
      })");
  EXPECT_EQ(gpu.compute({code}, {1}, 8)[0], (5 + 1793) / 3);
  EXPECT_FALSE(gpu.rewrote(code));
}

TEST(Checks, SayWhatTheDeviceLacks) {
  const Words code = runtime::compile_glsl(VK_SHADER_STAGE_VERTEX_BIT, R"(#version 460
      void main() { gl_Position = vec4(1 / gl_VertexIndex); })");
  const auto unchecked_on = [&](const passes::Target& target) {
    const passes::Outcome outcome =
        passes::lower(code, {.target = target, .checks = reporting_checks},
                      {.model = spv::ExecutionModel::Vertex});
    return passes::accepted_in(outcome)->unchecked;
  };
  EXPECT_THAT(unchecked_on({}), ElementsAre());
  EXPECT_THAT(unchecked_on({.has_device_addresses = false}),
              ElementsAre(HasSubstr("lacks bufferDeviceAddress")));
  EXPECT_THAT(unchecked_on({.has_vertex_stores = false}),
              ElementsAre(HasSubstr("lacks vertexPipelineStoresAndAtomics")));
}

TEST(Uniformity, IsAskedOfLaneOperands) {
  const std::string source = R"(layout(local_size_x = 4) in;
    void main() {
      uint i = gl_LocalInvocationIndex;
      uint lane = (i & inp[FAULTY]) + 1;
      o[i] = subgroupBroadcast(i, lane);  // finds uniformity: gives 2, and another lane 1
      o[i + 4] = subgroupQuadBroadcast(i, lane);  // finds uniformity: OpGroupNonUniformQuadBroadcast
      o[i + 8] = subgroupRotate(i, lane * 128);  // finds uniformity: OpGroupNonUniformRotateKHR
    })";
  CheckedGpu gpu({.settings = {{"checks", "uniformity"}}});
  gpu.run(source);
  EXPECT_EQ(gpu.run(source, {CheckedGpu::Twin::corrected})[7], 1);
}

TEST(DrawingUniformity, AllowsDerivativesInWholeQuads) {
  CheckedGpu().draw(R"(void main() {
      gl_Position = vec4(gl_VertexIndex == 0 ? -0.9 : 1.0, gl_VertexIndex == 1 ? -0.9 : 1.0, 0, 1);
    })",
                    R"(void main() {
      uvec2 at = uvec2(gl_FragCoord.xy);
      float sum = 0;
      if (at.x / 2 == 2) sum += dFdx(gl_FragCoord.x);
      if (at.x == 6) sum += dFdy(gl_FragCoord.y);  // finds uniformity: takes a derivative
      if (at.y == 5) demote;
      if (at.x / 2 == 3) sum += fwidth(gl_FragCoord.x);
      f[at.y * 8 + at.x] = sum;
    })");
}

}  // namespace
}  // namespace downshift::test
