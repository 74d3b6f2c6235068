// The shapes of public bug reports, with the values that the failing devices gave.

#include <cmath>

#include "tests/passes/quirks/kernels.h"

namespace downshift::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::FloatNear;
using testing::IsNan;
using testing::Not;

std::vector<float> floats_under(const std::string& quirks, const std::string& body, size_t count) {
  return run_on_floats(Gpu(with_quirks(quirks)), quirk_kernel("void main() {" + body + "}"), {},
                       count);
}

Words words_under(const GpuOptions& options, const std::string& source, size_t count) {
  return Gpu(options).compute({quirk_kernel(source)}, counting_words(), count);
}

TEST(FieldReports, MediumpOverflowsAndLosesFractions) {
  const std::string body = R"(
      mediump float d = float(inp[300]);
      mediump float d2 = d * d;
      o[0] = inversesqrt(d2);
      mediump float x = float(inp[2049]);
      mediump float y = x + 0.25;
      o[1] = y;)";
  EXPECT_THAT(floats_under("none", body, 2), ElementsAre(FloatNear(0.00333F, 1e-5F), 2049.25F));
  EXPECT_THAT(floats_under("mediump", body, 2), ElementsAre(0, 2048));
  EXPECT_THAT(floats_under("all", body, 2), ElementsAre(0, 2048));
}

// Metal's tanh is NaN from 44 up, but Vulkan allows that only where exp(x) overflows.
TEST(FieldReports, TanhOfALargeNumberIsNan) {
  const std::string body = R"(
      float x = -float(inp[14]);
      o[0] = tanh(0.8 * (x + 0.045 * x * x * x));
      o[1] = tanh(float(inp[50]));
      o[2] = tanh(float(inp[100]));)";
  EXPECT_THAT(floats_under("loose_functions", body, 3),
              ElementsAre(IsNan(), FloatNear(1, 1e-6F), IsNan()));
}

TEST(FieldReports, SineIsPoorFarFromZero) {
  const std::string body = R"(
      o[0] = sin(float(inp[5000]) * 20.0);
      o[1] = sin(float(inp[1]) * 1.5707963);)";
  EXPECT_THAT(floats_under("loose_functions", body, 2),
              ElementsAre(Not(FloatNear(0.03575F, 0.1F)), FloatNear(1, 0x1p-11F)));
}

TEST(FieldReports, PowerOfANegativeNumberIsNan) {
  const std::string body = R"(
      float c = 0.25 * float(inp[1]) - 0.5;
      o[0] = pow(c, 2.0);
      o[1] = pow(c, float(inp[2]));)";
  EXPECT_THAT(floats_under("loose_functions", body, 2), Each(IsNan()));
}

TEST(FieldReports, TestsForNanVanish) {
  const std::string body = R"(
      vec3 n = normalize(vec3(inp[0]));
      float x = n.x;
      o[0] = x;
      o[1] = (x < 0.0 || x >= 0.0) ? x : 0.0;
      o[2] = x != x ? 1.0 : 0.0;
      o[3] = max(x, 0.0);)";
  EXPECT_THAT(floats_under("none", body, 3), ElementsAre(IsNan(), 0, 1));
  EXPECT_THAT(floats_under("fast_math", body, 4), ElementsAre(IsNan(), IsNan(), 0, IsNan()));
}

TEST(FieldReports, SubnormalHalfIsNoFloorForADivisor) {
  const std::string body = R"(
      float16_t floor_ = float16_t(float(inp[1]) / 32768.0);
      float16_t v = max(floor_, float16_t(inp[0]));
      o[0] = float(float16_t(1) / v);)";
  EXPECT_THAT(floats_under("none", body, 1), ElementsAre(32768));
  EXPECT_THAT(floats_under("flush_denormals", body, 1), ElementsAre(INFINITY));
}

TEST(FieldReports, PackingTruncates) {
  const std::string source = R"(void main() {
      words[0] = packHalf2x16(vec2(float(inp[7000]) * 10.0, 0));
      words[1] = packHalf2x16(vec2(float(inp[2051]), 0));
  })";
  // The first should be 31744, which is infinity, but SwiftShader packs a NaN.
  EXPECT_THAT(words_under({}, source, 2), ElementsAre(testing::Ge(31744), 26626));
  EXPECT_THAT(words_under(with_quirks("round_toward_zero"), source, 2), ElementsAre(31743, 26625));
}

TEST(FieldReports, RowsMixInASubgroup) {
  const std::string source = R"(
      layout(local_size_x = 32, local_size_y = 4) in;
      void main() {
        uint row = gl_LocalInvocationID.y;
        uint s = subgroupAdd(inp[row + 1]);
        if (gl_LocalInvocationID.x == 0) words[row] = s;
      })";
  const GpuOptions wide{.subgroup_size = 32};
  EXPECT_THAT(words_under(wide, source, 4), ElementsAre(32, 64, 96, 128));
  EXPECT_THAT(words_under(with_quirks("tiled_lanes", wide), source, 4), Each(8 * (1 + 2 + 3 + 4)));
}

TEST(FieldReports, FewerLanesRunThanTheSizeSays) {
  const std::string source = R"(
      layout(local_size_x = 64) in;
      void main() {
        uint s = subgroupAdd(inp[1]);
        if (gl_LocalInvocationIndex == 0) {
          words[0] = s;
          words[1] = gl_SubgroupSize;
        }
      })";
  const GpuOptions wide{.subgroup_size = 32};
  EXPECT_THAT(words_under(wide, source, 2), ElementsAre(32, 32));
  EXPECT_THAT(words_under(with_quirks("partial_subgroups", wide), source, 2), ElementsAre(8, 32));
}

TEST(FieldReports, ARaceThatPassesOneWayRoundFails) {
  // Workgroup memory may hold what an earlier dispatch left there, so it is cleared first.
  const std::string source = R"(
      layout(local_size_x = 128) in;
      shared uint base;
      void main() {
        base = 0;
        barrier();
        if (gl_LocalInvocationIndex == 0) base = inp[7];
        atomicAdd(words[0], base == 7 ? 1 : 0);
      })";
  EXPECT_THAT(words_under({}, source, 1), ElementsAre(128));
  EXPECT_THAT(words_under(with_quirks("reverse_order"), source, 1),
              ElementsAre(current_driver().lanes));
  EXPECT_THAT(words_under(with_quirks("reverse_order", {.subgroup_size = 32}), source, 1),
              ElementsAre(32));
}

}  // namespace
}  // namespace downshift::test
