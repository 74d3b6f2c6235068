// The five quirks of arithmetic against the CPU, and what each of them yields to.

#include <cmath>

#include "tests/passes/quirks/kernels.h"
#include "tests/support/effort.h"
#include "tests/support/optimize.h"
#include "tests/support/random.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

using spv::Capability;
using spv::ExecutionMode;
using testing::Each;
using testing::ElementsAre;
using testing::FloatNear;
using testing::IsNan;
using testing::NanSensitiveFloatEq;

float nearest_half(float x) {
  return static_cast<float>(static_cast<_Float16>(x));
}

float truncated_half(double x) {
  const double unit = std::exp2(std::max(std::floor(std::log2(std::abs(x))), -14.0) - 10);
  return static_cast<float>(std::clamp(std::trunc(x / unit) * unit, -65504.0, 65504.0));
}

float flushed_half(float x) {
  return std::abs(x) < 0x1p-14F ? 0 : x;
}

// Of either sign, from below the smallest half to above the largest. Some lie halfway between two.
std::vector<float> floats_around_halves(size_t count) {
  Random random(count);
  std::vector<float> floats(count);
  for (float& x : floats) {
    const uint32_t digits = random.word() & (random.one_in(3) ? 0x807FF000 : 0x807FFFFF);
    x = std::bit_cast<float>(digits | (127 - 27 + random.below(45)) << 23);
  }
  return floats;
}

// Each invocation gets `a`, `b` and `c`, and gives one result for each expression.
void expect_as_on_cpu(const Gpu& gpu, const std::string& type,
                      const std::vector<std::string>& expressions,
                      const std::function<std::vector<float>(float, float, float)>& model) {
  std::string source = substitute(R"(layout(local_size_x = 64) in; void main() {
      const uint i = gl_GlobalInvocationID.x;
      ${T} a = ${cast}(f[3 * i]), b = ${cast}(f[3 * i + 1]), c = ${cast}(f[3 * i + 2]);
      uint at = ${count} * i;)",
                                  {{"T", type},
                                   {"cast", type.starts_with("mediump") ? "" : type},
                                   {"count", std::to_string(expressions.size())}});
  for (const std::string& expression : expressions) {
    source += "o[at++] = float(" + expression + ");\n";
  }
  const uint32_t workgroups = 16 * effort();
  const size_t invocations = size_t{64} * workgroups;
  const std::vector<float> in = floats_around_halves(3 * invocations);
  const std::vector<float> out = run_on_floats(gpu, quirk_kernel(source + "}"), in,
                                               invocations * expressions.size(), {workgroups});
  for (size_t i = 0; i < invocations; ++i) {
    const std::vector<float> expected = model(in[3 * i], in[3 * i + 1], in[3 * i + 2]);
    for (size_t k = 0; k < expressions.size(); ++k) {
      const float got = out[i * expressions.size() + k];
      ASSERT_TRUE(got == expected[k] || (std::isnan(got) && std::isnan(expected[k])))
          << expressions[k] << std::hexfloat << " of " << in[3 * i] << ", " << in[3 * i + 1] << ", "
          << in[3 * i + 2] << " is " << got << ", not " << expected[k];
    }
  }
}

TEST(Mediump, RoundsEachStepToAHalf) {
  for (const bool flushes : {false, true}) {
    const auto half = [&](float x) { return nearest_half(flushes ? flushed_half(x) : x); };
    expect_as_on_cpu(Gpu(with_quirks(flushes ? "mediump,flush_denormals" : "mediump")),
                     "mediump float", {"a", "a * b", "a - c", "a * b + c", "(vec2(a, b) * c).y"},
                     [&](float x, float y, float z) -> std::vector<float> {
                       const float a = half(x);
                       const float b = half(y);
                       const float c = half(z);
                       return {a, half(a * b), half(a - c), half(half(a * b) + c), half(b * c)};
                     });
  }
}

TEST(Mediump, ReachesMembersArraysMatricesAndCallsButNothingHighp) {
  const Words code = quirk_kernel(R"(
      struct Light { mediump float power; highp float range; };
      shared Light light;
      mediump float narrow_result(highp float x) { return x; }
      highp float narrow_parameter(mediump float x) { return x; }
      void main() {
        highp float x = float(inp[2049]);
        light.power = x;
        light.range = x;
        mediump float row[2] = {x, x};
        mediump mat2 m = mat2(x);
        o[0] = light.power;
        o[1] = row[inp[1]];
        o[2] = m[inp[1]][1];
        o[3] = narrow_result(x);
        o[4] = narrow_parameter(x);
        o[5] = light.range;
        o[6] = light.power + x / 2049;
      })");
  EXPECT_THAT(run_on_floats(Gpu(with_quirks("mediump")), code, {}, 7),
              ElementsAre(2048, 2048, 2048, 2048, 2048, 2049, 2049));
}

TEST(Mediump, StallsASumInALoopAlsoWhenOptimized) {
  const Words code = quirk_kernel(R"(void main() {
      mediump float sum = 0;
      for (uint i = 0; i < inp[3000]; ++i) sum += 1;
      o[0] = sum;
  })");
  const Gpu gpu(with_quirks("mediump"));
  EXPECT_THAT(run_on_floats(gpu, code, {}, 1), ElementsAre(2048));
  EXPECT_THAT(run_on_floats(gpu, optimized(code), {}, 1), ElementsAre(2048));
}

TEST(Mediump, WrapsIntegersButNotPackedOrCountedBits) {
  const Words code = quirk_kernel(R"(void main() {
      mediump int i = int(inp[200]);
      mediump uint u = inp[300];
      mediump vec2 v = vec2(inp[1]);
      words[0] = i * i;
      words[1] = u * u;
      words[2] = (i * i) / int(i - 198);
      words[3] = packHalf2x16(v);
      words[4] = bitCount(~inp[0]);
      words[5] = floatBitsToUint(v.x);
      words[6] = subgroupBallot(u > 0).x;
  })");
  EXPECT_THAT(
      Gpu(with_quirks("mediump")).compute({code}, counting_words(), 7),
      ElementsAre(static_cast<uint32_t>(40000 - 65536), 90000 - 65536,
                  static_cast<uint32_t>((40000 - 65536) / 2), 0x3C003C00, 32, 0x3F800000, 1));
}

TEST(Mediump, NarrowsATexelButNotItsCoordinate) {
  const Gpu gpu(with_quirks("mediump"));
  const Words code = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 460
      layout(binding = 0) uniform mediump usamplerBuffer texels;
      layout(binding = 1) buffer Out { uint words[]; };
      void main() { words[0] = texelFetch(texels, 1).x; })");
  const runtime::Buffer texels(gpu.device(), Words{0, 0x12345});
  const runtime::Buffer out(gpu.device(), Words{0});
  runtime::Kernel(gpu.device(), {code},
                  {.buffers = {{texels, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER}, out}})
      .dispatch();
  EXPECT_THAT(out.read(), ElementsAre(0x2345));
}

TEST(Mediump, OverflowsInsideLengthAndNormalize) {
  const Words code = quirk_kernel(R"(void main() {
      mediump vec2 near = vec2(inp[30], inp[40]), far = vec2(inp[300], inp[400]);
      o[0] = length(near);
      o[1] = length(far);
      o[2] = distance(near, far);
      o[3] = normalize(far).x;
  })");
  EXPECT_THAT(run_on_floats(Gpu(with_quirks("mediump")), code, {}, 4),
              ElementsAre(50, INFINITY, INFINITY, 0));
}

TEST(Mediump, KeepsSpecialValuesAndRoundsAtTheEdgesOfTheRange) {
  const std::vector<float> in = {-0.0F,    -0x1p-26F, 0x1p-25F,  0x1.8p-24F, 0x1.ffep-15F, 65519,
                                 65520,    -65520,    -0x1p114F, 0x1p115F,   -0x1p116F,    0x1p127F,
                                 INFINITY, -INFINITY, 2049,      NAN};
  const Words code = quirk_kernel(R"(layout(local_size_x = 16) in; void main() {
      mediump float x = f[gl_LocalInvocationIndex];
      o[gl_LocalInvocationIndex] = x;
  })");
  const std::vector<float> out = run_on_floats(Gpu(with_quirks("mediump")), code, in, in.size());
  for (size_t i = 0; i + 1 < in.size(); ++i) {
    EXPECT_EQ(std::bit_cast<uint32_t>(out[i]), std::bit_cast<uint32_t>(nearest_half(in[i])))
        << in[i];
  }
  EXPECT_THAT(out.back(), IsNan());
}

TEST(Mediump, LeavesThePrecisionCheckItsFinding) {
  const Words code = quirk_kernel("void main() { mediump float d = f[0]; o[0] = d * d; }");
  Gpu gpu(with_quirks("mediump", {.settings = {{"checks", "precision"}}}));
  EXPECT_THAT(run_on_floats(gpu, code, {300}, 1), ElementsAre(INFINITY));
  EXPECT_THAT(gpu.take_messages(), ElementsAre(testing::HasSubstr("mediump value 90000")));
}

TEST(Mediump, MakesALooseTanhFailEarly) {
  const Words code = quirk_kernel(R"(void main() {
      mediump float x = float(inp[12]);
      o[0] = tanh(x);
      o[1] = tanh(float(inp[12]));
  })");
  EXPECT_THAT(run_on_floats(Gpu(with_quirks("mediump,loose_functions")), code, {}, 2),
              ElementsAre(IsNan(), FloatNear(1, 1e-6F)));
}

TEST(FlushDenormals, FlushesHalvesNativeOrEmulated) {
  for (const FeatureSet emulated : {FeatureSet(), FeatureSet{Feature::float16}}) {
    expect_as_on_cpu(Gpu(with_quirks("flush_denormals", {.force_lower = emulated})), "float16_t",
                     {"a * b", "a + c", "unpackHalf2x16(packHalf2x16(vec2(f[3 * i] / 16))).y"},
                     [](float x, float y, float z) -> std::vector<float> {
                       const float a = nearest_half(flushed_half(x));
                       const float b = nearest_half(flushed_half(y));
                       const float c = nearest_half(flushed_half(z));
                       return {flushed_half(nearest_half(a * b)), flushed_half(nearest_half(a + c)),
                               nearest_half(flushed_half(x / 16))};
                     });
  }
}

TEST(FlushDenormals, KeepsTheSignOfAZeroThatBecomesADouble) {
  const Words code = quirk_kernel(
      float_mode(spv::Capability::SignedZeroInfNanPreserve,
                 spv::ExecutionMode::SignedZeroInfNanPreserve, 16) +
      "void main() { words[0] = unpackDouble2x32(double(unpackFloat2x16(inp[0]).x)).y; }");
  EXPECT_THAT(Gpu(with_quirks("flush_denormals")).compute({code}, {0x8000}, 1),
              ElementsAre(0x80000000));
}

TEST(FastMath, FusesAProductWhoseErrorIsSubnormal) {
  const Words code = quirk_kernel("void main() { o[0] = fma(f[0], f[1], f[2]); }");
  EXPECT_THAT(
      run_on_floats(Gpu(with_quirks("fast_math")), code, {0x1.000002p-126F, 0x1.fffffep127F, 0}, 1),
      ElementsAre(testing::AnyOf(4.0F, 0x1.000002p2F)));
}

TEST(FlushDenormals, FlushesArithmeticOnFloatsButNoMove) {
  const Words code = quirk_kernel(R"(void main() {
      o[0] = f[0] * f[1];
      o[1] = f[2] * f[2];
      o[2] = f[0] > 0 ? 1 : 0;
      o[3] = vec2(f[0], f[1]).yx.y;
  })");
  const Gpu gpu(with_quirks("flush_denormals"));
  EXPECT_THAT(run_on_floats(gpu, code, {0x1p-130F, 0x1p100F, 0x1p-65F}, 4),
              ElementsAre(0, 0, 0, 0x1p-130F));
  EXPECT_TRUE(gpu.rewrote(code));
}

TEST(RoundTowardZero, TruncatesEveryConversionToAHalf) {
  expect_as_on_cpu(Gpu(with_quirks("round_toward_zero")), "float",
                   {"float16_t(a)", "unpackHalf2x16(packHalf2x16(vec2(a, b))).y",
                    "float16_t(int(c))", "float16_t(double(a) * 0.99999999999lf)"},
                   [](float a, float b, float c) -> std::vector<float> {
                     return {truncated_half(a), truncated_half(b), truncated_half(std::trunc(c)),
                             truncated_half(double{a} * 0.99999999999)};
                   });
}

TEST(LooseFunctions, DivideByAReciprocal) {
  expect_as_on_cpu(Gpu(with_quirks("loose_functions")), "float", {"a / b"},
                   [](float a, float b, float) { return std::vector{a * (1 / b)}; });
}

TEST(LooseFunctions, StayCloseWhereVulkanAsksThemTo) {
  const Words code = quirk_kernel(R"(layout(local_size_x = 16) in; void main() {
      const float x = f[gl_LocalInvocationIndex];
      const float all[] = {sin(x), cos(x), tan(x / 4), sinh(x), cosh(x), tanh(x), asinh(x),
          acosh(x + 5), atanh(x / 4), pow(x + 4, 1.5), sqrt(x + 4), mod(x, 0.7), sin(2 * x)};
      for (uint k = 0; k < 13; ++k) o[13 * gl_LocalInvocationIndex + k] = all[k];
  })");
  std::vector<float> in(16);
  std::ranges::generate(in, [x = -3.5F]() mutable { return x += 0.41F; });
  const auto out = run_on_floats(Gpu(with_quirks("loose_functions")), code, in, 13 * in.size());
  for (size_t i = 0; i < in.size(); ++i) {
    const float x = in[i];
    const std::vector<float> expected = {
        std::sin(x),       std::cos(x),           std::tan(x / 4),  std::sinh(x),
        std::cosh(x),      std::tanh(x),          std::asinh(x),    std::acosh(x + 5),
        std::atanh(x / 4), std::pow(x + 4, 1.5F), std::sqrt(x + 4), x - 0.7F * std::floor(x / 0.7F),
        std::sin(2 * x)};
    EXPECT_THAT(std::span(out).subspan(13 * i, 13),
                testing::Pointwise(FloatNear(0x1p-10F), expected))
        << x;
  }
}

TEST(FastMath, FoldsEveryKindOfTestForNanAndInfinity) {
  const Words code = quirk_kernel(R"(
      const float infinity = 1.0 / 0.0;
      void main() {
        vec2 v = vec2(f[0], f[1]);
        o[0] = float(isnan(v.x));
        o[1] = float(any(isinf(v)));
        o[2] = float(!(f[0] == f[0]));
        o[3] = float(v.y == infinity);
        o[4] = float(!(abs(v.y) < infinity));
        o[5] = float(v.y - v.y != 0);
        o[6] = float(v.x * 0 != 0);
        o[7] = float(any(notEqual(v, v)));
      })");
  EXPECT_THAT(run_on_floats(Gpu(with_quirks("fast_math")), code, {NAN, INFINITY}, 8), Each(0));
}

TEST(FastMath, TellsValuesApartAcrossAStore) {
  const Words code = quirk_kernel(R"(void main() {
      float x = f[0];
      o[0] = x - (x = f[1], x);
      float product = f[0] * f[1];
      product = f[1];
      o[1] = product + f[0];
  })");
  EXPECT_THAT(run_on_floats(Gpu(with_quirks("fast_math")), code, {3, 5}, 2), ElementsAre(-2, 8));
}

TEST(FastMath, FusesProductsAndSumsUnlessPrecise) {
  const Words code = quirk_kernel(R"(void main() {
      o[0] = f[0] * f[0] - f[1];
      float square = f[0] * f[0];
      o[1] = f[1] - square;
      o[2] = (vec2(f[0]) * f[0] - f[1]).y;
      o[3] = float(float16_t(f[2]) * float16_t(f[2]) - float16_t(f[3]));
      o[4] = f[4] * f[0] + f[1];
      precise float unfused = f[0] * f[0] - f[1];
      o[5] = unfused;
  })");
  const std::vector<float> in = {1 + 0x1p-13F, 1 + 0x1p-12F, 1 + 0x1p-6F, 1 + 0x1p-5F, INFINITY};
  EXPECT_THAT(run_on_floats(Gpu(with_quirks("fast_math")), code, in, 6),
              ElementsAre(0x1p-26F, -0x1p-26F, 0x1p-26F, 0x1p-12F, INFINITY, 0));
}

TEST(FastMath, YieldsToSignedZeroInfNanPreserve) {
  const Words code = quirk_kernel(
      float_mode(Capability::SignedZeroInfNanPreserve, ExecutionMode::SignedZeroInfNanPreserve,
                 32) +
      "void main() { o[0] = float(isnan(f[0])); o[1] = float(f[0] >= 0); o[2] = f[0] * 0; }");
  EXPECT_THAT(run_on_floats(Gpu(with_quirks("all")), code, {NAN}, 3),
              ElementsAre(1, 0, NanSensitiveFloatEq(NAN)));
}

}  // namespace
}  // namespace downshift::test
