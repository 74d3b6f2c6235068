// The shapes of public bug reports. Each program failed on some device, and runs well on these.

#include <gmock/gmock.h>

#include "tests/passes/checks/checked_gpu.h"

namespace downshift::test {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Pointwise;

// Runs both twins, and returns what the corrected one wrote.
Words run_twins(const std::string& source) {
  CheckedGpu gpu;
  gpu.run(source);
  return gpu.run(source, {CheckedGpu::Twin::corrected});
}

Words draw_twins(const std::string& vertex, const std::string& fragment) {
  CheckedGpu gpu;
  gpu.draw(vertex, fragment);
  return gpu.draw(vertex, fragment, CheckedGpu::Twin::corrected);
}

void expect_floats(const Words& words, const std::vector<float>& expected) {
  EXPECT_THAT(as_floats(words, expected.size()), Pointwise(FloatNear(1e-3F), expected));
}

TEST(FieldCase, MediumpRange) {
  expect_floats(run_twins(R"(
    #if FAULTY
    #define PRECISION mediump
    #else
    #define PRECISION highp
    #endif
    void main() {
      PRECISION float d = float(inp[300]);
      PRECISION float d2 = d * d;  // finds precision: mediump value 90000
      f[0] = inversesqrt(d2);
      mediump float x = float(inp[1000]);
      f[1] = x + 0.5;
    })"),
                {1.0F / 300, 1000.5F});
}

TEST(FieldCase, TanhOfALargeArgument) {
  expect_floats(run_twins(R"(
    #if !FAULTY
    #define tanh(x) tanh(clamp(x, -10.0, 10.0))
    #endif
    void main() {
      float x = -float(inp[14]);
      f[0] = tanh(0.8 * (x + 0.045 * x * x * x));  // finds precision: tanh of -109.98
      f[1] = tanh(float(inp[50]));  // finds precision: tanh of 50
      f[2] = tanh(float(inp[100]));  // finds precision: tanh of 100
    })"),
                {-1, 1, 1});
}

TEST(FieldCase, SineOfALargeAngle) {
  expect_floats(run_twins(R"(void main() {
    #if FAULTY
      f[0] = sin(float(inp[5000]) * 20.0);  // finds precision: tangent of 100000
    #else
      f[0] = sin(6.2831853 * (fract(float(inp[5000]) * 0.00025 + 0.5) - 0.5));
    #endif
      f[1] = sin(float(inp[1]) * 1.5707963);
    })"),
                {1, 1});
}

TEST(FieldCase, PowOfANegativeBase) {
  expect_floats(run_twins(R"(void main() {
      float c = 0.25 * float(inp[1]) - 0.5;
    #if !FAULTY
      c = abs(c);
    #endif
      f[0] = pow(c, 2.0);  // finds undefined: pow of the negative base -0.25
      f[1] = pow(c, float(inp[2]));  // finds undefined: reaches a store to f[1] at line 7
    })"),
                {0.0625F, 0.0625F});
}

TEST(FieldCase, TestsForNaN) {
  expect_floats(run_twins(R"(void main() {
      vec3 v = vec3(inp[0]);
    #if FAULTY
      float x = normalize(v).x;
    #else
      float x = v == vec3(0) ? 0.0 : normalize(v).x;
    #endif
      f[0] = x;
      f[1] = (x < 0.0 || x >= 0.0) ? x : 0.0;  // finds precision: tests a NaN
      f[2] = x != x ? 1.0 : 0.0;  // finds precision: tests a NaN
      f[3] = max(x, 0.0);  // finds precision: maximum or step of NaN
    })"),
                {0, 0, 0, 0});
}

TEST(FieldCase, SubnormalHalf) {
  expect_floats(run_twins(R"(void main() {
      float16_t least = float16_t(float(inp[1]) / (FAULTY == 1 ? 32768.0 : 16384.0));
      float16_t v = max(least, float16_t(inp[0]));
      f[0] = float(float16_t(1) / v);  // finds precision: 16-bit subnormal 3.0517
    })"),
                {16384});
}

TEST(FieldCase, MissingBarrierThatPassesAtEverySize) {
  EXPECT_EQ(run_twins(R"(layout(local_size_x = 128) in;
    shared uint base;
    void main() {
      if (gl_LocalInvocationIndex == 0) base = inp[7];
    #if !FAULTY
      barrier();
    #endif
      atomicAdd(o[0], base == 7 ? 1 : 0);  // finds races: reads base, which invocation 0 wrote at line 4
    })")[0],
            128);
}

TEST(FieldCase, DescriptorIndexWithoutNonUniform) {
  CheckedGpu gpu;
  const auto run = [&](const std::string& index) {
    const Words code =
        runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 460
        #extension GL_EXT_nonuniform_qualifier : enable
        layout(binding = 0) readonly buffer In { uint v[]; } b[4];
        layout(binding = 1) buffer Out { uint o[]; };
        layout(local_size_x = 32) in;
        void main() {
          uint i = gl_LocalInvocationIndex & 3;
          atomicAdd(o[0], b[)" + index + "].v[0] == 64 * i ? 1 : 0); }",
                              runtime::SpirvVersion::v1_5, runtime::DebugInfo::lines);
    std::vector<runtime::Buffer> buffers;
    buffers.reserve(5);
    runtime::Resources resources;
    for (const uint32_t first : {0U, 64U, 128U, 192U, 0U}) {
      resources.buffers.emplace_back(buffers.emplace_back(gpu.device(), Words{first}));
      resources.buffers.back().extends_array = first != 0;
    }
    runtime::Kernel(gpu.device(), {code}, resources).dispatch();
    return buffers.back().read()[0];
  };
  run("i");
  EXPECT_THAT(gpu.take_messages(),
              ElementsAre(HasSubstr("shader.glsl:8: uniformity: invocation 1 indexes the "
                                    "descriptors of b with 1, and another lane with 0")));
  EXPECT_EQ(run("nonuniformEXT(i)"), 32);
  if (current_driver().lanes == 4) {
    EXPECT_THAT(gpu.take_messages(), ElementsAre(HasSubstr("cannot give their lengths")));
  }
}

TEST(FieldCase, FloatThatDoesNotFit) {
  EXPECT_THAT(first_words(run_twins(R"(void main() {
      float c = -float(inp[3]);
      float large = float(inp[3]) * 1e10;
    #if FAULTY
      o[0] = uint(c) & 255u;  // finds undefined: converts -3 to a 32-bit unsigned integer
      o[1] = uint(int(large));  // finds undefined: to a 32-bit signed integer
    #else
      o[0] = uint(int(c)) & 255u;
      o[1] = uint(int(min(large, 1e9)));
    #endif
    })"),
                          2),
              ElementsAre(253, 1'000'000'000));
}

TEST(FieldCase, RemainderOfANegativeNumber) {
  EXPECT_EQ(run_twins(R"(void main() {
      int a = -int(inp[1]);
      int n = int(inp[3]);
    #if FAULTY
      o[0] = a % n;  // finds undefined: remainder with the negative operand -1
    #else
      o[0] = (a + n) % n;
    #endif
    })")[0],
            2);
}

TEST(FieldCase, ShiftTooFarAndDivisionByZero) {
  EXPECT_THAT(first_words(run_twins(R"(void main() {
      uint n = inp[33];
      uint d = inp[0];
      uint shifted = inp[1] << n;  // finds undefined: shifts a 32-bit value by 33, and the value reaches a store to o[0] at line 10
      uint divided = inp[7] / d;  // finds undefined: divides 7 by zero
    #if !FAULTY
      shifted = mix(shifted, 5u, n > 31);
      divided = d == 0 ? 6 : divided;
    #endif
      o[0] = shifted;
      o[1] = divided;
    })"),
                          2),
              ElementsAre(5, 6));
}

TEST(FieldCase, LocalThatIsNotSet) {
  expect_floats(run_twins(R"(void main() {
      vec4 sum;
    #if !FAULTY
      sum.x = 0;
    #endif
      for (uint i = 0; i < inp[4]; i++) sum += vec4(inp[i]);  // finds undefined: reads sum.x before it is set
      f[0] = sum.x;
    })"),
                {6});
}

TEST(FieldCase, WildIndexWhoseValueIsDropped) {
  const std::string source = R"(layout(local_size_x = 64) in;
    shared uint run[64];
    void main() {
      uint i = gl_LocalInvocationIndex;
      run[i] = inp[i];
      barrier();
      uint before = run[(FAULTY == 1 ? i : max(i, 1)) - inp[1]];  // finds bounds: invocation 0 indexes run with 4294967295, but its length is 64
      atomicAdd(o[0], mix(0u, before, i > 0));
    })";
  CheckedGpu gpu;
  EXPECT_EQ(gpu.run(source)[0], 1953);
  EXPECT_EQ(gpu.run(source, {CheckedGpu::Twin::corrected})[0], 1953);
}

TEST(FieldCase, ReturnBeforeABarrier) {
  const std::string source = R"(layout(local_size_x = 64) in;
    shared uint part[64];
    void main() {
      uint i = gl_LocalInvocationIndex;
      if (FAULTY == 1 && i >= inp[16]) return;
      part[i] = inp[i];
      barrier();  // finds barriers: only 16 of 64 invocations reach
      if (i == 0) {
        uint s = 0;
        for (uint k = 0; k < 16; k++) s += part[k];
        o[0] = s;
      }
    })";
  CheckedGpu gpu;
  EXPECT_EQ(gpu.run(source)[0], 120);
  EXPECT_EQ(gpu.run(source, {CheckedGpu::Twin::corrected})[0], 120);
}

TEST(DrawingFieldCase, OutputThatIsNotWritten) {
  expect_floats(draw_twins(R"(layout(location = 0) out vec4 c;
    void main() {
      gl_Position = vec4(gl_VertexIndex == 1 ? 3 : -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1);
    #if !FAULTY
      c = vec4(2);
    #endif
      c.x = 1.0;  // finds undefined: ends without having written the output c.y
    })",
                           R"(layout(location = 0) in vec4 c;
    void main() {
      if (ivec2(gl_FragCoord.xy) == ivec2(3)) {
        f[0] = c.x;
        f[1] = c.w;
      }
    })"),
                {1, 2});
}

TEST(DrawingFieldCase, DerivativeAfterDiscard) {
  EXPECT_EQ(draw_twins("", R"(void main() {
      float u = gl_FragCoord.x * float(inp[3]) + float(inp[uint(gl_FragCoord.x)]);
      bool is_dropped = (int(gl_FragCoord.x) & int(inp[1])) == 1;
      if (FAULTY == 1 && is_dropped) discard;
      float slope = dFdx(u);  // finds uniformity: takes a derivative while part of its quad is discarded
      if (is_dropped) discard;
      atomicAdd(o[0], slope == 4.0 ? 1 : 0);
    })")[0],
            32);
}

TEST(DrawingFieldCase, ElectedHelperLane) {
  const Words sums = draw_twins(R"(void main() {
      gl_Position = vec4(gl_VertexIndex == 0 ? -0.9 : 1.0, gl_VertexIndex == 1 ? -0.9 : 1.0, 0, 1);
    })",
                                R"(void main() {
      uint n = subgroupAdd(gl_HelperInvocation ? 0u : 1u);
    #if !FAULTY
      if (!gl_HelperInvocation)
    #endif
      if (subgroupElect()) atomicAdd(o[0], n);  // finds uniformity: which can be a helper
      atomicAdd(o[1], 1);
    })");
  EXPECT_GT(sums[0], 0);
  EXPECT_EQ(sums[0], sums[1]);
}

}  // namespace
}  // namespace downshift::test
