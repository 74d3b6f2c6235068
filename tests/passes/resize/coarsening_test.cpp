// Shapes of shader that each reach a part of coarsening which the generated programs do not.

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "tests/support/gpu.h"
#include "tests/support/optimize.h"
#include "tests/support/subgroup_glsl.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

Words shader_of(const std::string& source) {
  return runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, subgroup_glsl_header + std::string(R"(
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) readonly buffer Input { uint inputs[]; };
layout(binding = 1) buffer Output { uint outputs[]; };
#define I gl_LocalInvocationIndex
)") + source);
}

Words words_by_index(uint32_t count, const std::function<uint32_t(uint32_t)>& word) {
  Words words(count);
  std::iota(words.begin(), words.end(), 0);
  std::ranges::transform(words, words.begin(), word);
  return words;
}

Words counting() {
  return words_by_index(1024, std::identity());
}

// SwiftShader's unroller would drop the last store of `sum` if that were in the loop's header.
TEST(Coarsened, AValueLeavesAnUnrolledLoop) {
  const Gpu gpu({.subgroup_size = 32});
  const Words code = in_ssa_form(shader_of(R"(
layout(local_size_x = 32) in;
void main() {
  uint sum = 0;
  [[unroll]] for (int row = 0; row < 2; row++) sum += inputs[row * 32 + I];
  outputs[I] = subgroupMax(I) + sum;
})"));
  EXPECT_EQ(gpu.compute({code}, counting(), 32),
            words_by_index(32, [](uint32_t i) { return 63 + 2 * i; }));
}

TEST(Coarsened, ASubgroupMayLieAlongZ) {
  const Gpu gpu({.force_lower = {Feature::large_workgroups}, .subgroup_size = 128});
  for (const std::string count : {"subgroupAdd(1u)", "128"}) {
    const Words code = shader_of(
        "layout(local_size_z_id = 0) in; void main() { outputs[gl_GlobalInvocationID.z] = I + " +
        count + "; }");
    EXPECT_EQ(gpu.compute({code, {{0, runtime::bytes_of(128)}}}, {}, 128),
              words_by_index(128, [](uint32_t i) { return i + 128; }));
  }
}

// The code between the sync points is long enough to become loops over the slots.
TEST(Coarsened, VariablesOfEveryKindOutliveALoopOverTheSlots) {
  const Gpu gpu({.subgroup_size = 64});
  std::string work;
  for (uint32_t n = 0; n < 12; ++n) {
    work += substitute("x = x * 3 + inputs[(x + ${n}) % 1024];", {{"n", std::to_string(n)}});
  }
  const Words code = shader_of(substitute(R"(
layout(local_size_x = 128) in;
const uint table[] = {5, 6, 7};
void main() {
  uint small[3], sums[20], large[100], x = I;
  for (uint n = 0; n < 3; ++n) small[n] = I + n;
  for (uint n = 0; n < 20; ++n) sums[n] = I * n;
  for (uint round = 0; round < 2; ++round) {
    for (uint n = 0; n < 20; ++n) sums[n] += inputs[n];
    large[I % 50 + round] = x + table[I % 3];
    ${work}
    small[round + 1] += subgroupShuffleXor(x, 33);
  }
  uint passing[70];
  passing[I % 70] = small[1] + small[2];
  ${work}
  outputs[I] = x + passing[I % 70] + large[I % 50] + large[I % 50 + 1] + sums[inputs[19]];
})",
                                          {{"work", work}}));
  const auto after = [](uint32_t rounds, uint32_t x) {
    for (uint32_t n = 0; n < 12 * rounds; ++n) {
      x = x * 3 + (x + n % 12) % 1024;
    }
    return x;
  };
  EXPECT_EQ(gpu.compute({code}, counting(), 128), words_by_index(128, [&](uint32_t i) {
              const uint32_t small = 2 * i + 3 + after(1, i ^ 33) + after(2, i ^ 33);
              return after(3, i) + small + i + after(1, i) + 2 * (5 + i % 3) + 19 * (i + 2);
            }));
}

TEST(Coarsened, ShufflesFollowAnyPatternAfterAnEarlyReturn) {
  const Gpu gpu({.subgroup_size = 64});
  const Words code = shader_of(R"(
layout(local_size_x = 64) in;
void main() {
  if (I >= 32 + inputs[0]) return;
  uint sum = I;
  for (uint mask = 1; mask < 32; mask *= 2) sum += subgroupShuffleXor(sum, mask);
  outputs[I] = sum + subgroupShuffle(1000 * I, inputs[I] * 7 % 32) + subgroupBroadcast(I, inputs[19]);
})");
  EXPECT_EQ(gpu.compute({code}, counting(), 64), words_by_index(64, [](uint32_t i) {
              return i < 32 ? 31 * 16 + i * 7 % 32 * 1000 + 19 : 0;
            }));
}

// The loop's bound is loaded, and so only the lanes that stay have it.
TEST(Coarsened, AUniformLoopLeavesOutThoseWhoReturned) {
  const Gpu gpu({.subgroup_size = 32});
  const Words code = shader_of(R"(
layout(local_size_x = 100) in;
void main() {
  if (I % 4 == 0 || I / 32 == 1) return;
  const uint trips = inputs[3];
  uint sum = 0;
  for (uint n = 0; n < trips; ++n) {
    sum += subgroupAdd(inputs[n + 1]);
    if (I % 2 == 1) outputs[I] += 1000;
  }
  outputs[I] += sum;
})");
  EXPECT_EQ(gpu.compute({code}, counting(), 128), words_by_index(128, [](uint32_t i) {
              const uint32_t lanes = i < 96 ? 24 : 3;
              return i % 4 == 0 || i / 32 == 1 || i >= 100 ? 0 : 6 * lanes + i % 2 * 3000;
            }));
}

// The return has everything scheduled, and then the first `if` proves to be uniform after all.
TEST(Coarsened, ADivergentContinueLiesBesideADivergentReturn) {
  const Gpu gpu({.force_lower = {Feature::large_workgroups}});
  const Words code = shader_of(R"(
layout(local_size_x = 512) in;
void main() {
  if (inputs[0] == 0) {
    for (uint n = 0; n < inputs[3]; ++n) {
      if (I % 4 == n) continue;
      outputs[I] += n + 1;
    }
  } else if (I > 5) {
    return;
  }
  outputs[I] += 10;
})");
  for (const Words& form : {code, optimized(code)}) {
    EXPECT_EQ(gpu.compute({form}, counting(), 512),
              words_by_index(512, [](uint32_t i) { return i % 4 == 3 ? 16 : 15 - i % 4; }));
  }
}

// Inlined, its 2^12 calls would be far larger than the module. Only few of them run.
TEST(Coarsened, CallsThatStayKnowTheirSlot) {
  std::string source = R"(
layout(local_size_x = 64) in;
uint own = 1;
void f0(inout uint x) { x += I + own++; })";
  for (uint32_t n = 1; n <= 12; ++n) {
    source += substitute("void f${n}(inout uint x) { f${m}(x); if (false) f${m}(x); }",
                         {{"n", std::to_string(n)}, {"m", std::to_string(n - 1)}});
  }
  const Gpu gpu({.subgroup_size = 32});
  const Words code = shader_of(source + R"(
void main() {
  uint x = 0;
  f0(x);
  x += subgroupMax(x);
  if (false) f12(x);
  f1(x);
  outputs[I] = x + own;
})");
  EXPECT_EQ(gpu.compute({code}, {}, 64),
            words_by_index(64, [](uint32_t i) { return 2 * i + 6 + (i | 31) + 1; }));
  EXPECT_NE(gpu.lowered_assembly(code).find("OpFunctionCall"), std::string::npos);
}

}  // namespace
}  // namespace downshift::test
