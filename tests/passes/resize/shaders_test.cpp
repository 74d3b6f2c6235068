// What the generated programs leave out: built-ins, specialization, and other kinds of memory.

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "tests/support/gpu.h"
#include "tests/support/optimize.h"
#include "tests/support/subgroup_glsl.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

using runtime::bytes_of;
using runtime::SpirvVersion;

constexpr const char* buffers = R"(
layout(binding = 0) readonly buffer Input { uint inputs[]; };
layout(binding = 1) buffer Output { uint outputs[]; };
)";

Words compile(const std::string& source, SpirvVersion version = SpirvVersion::v1_5) {
  return runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT,
                               subgroup_glsl_header + (buffers + source), version);
}

Words tabulate(uint32_t count, const std::function<uint32_t(uint32_t)>& word) {
  Words words(count);
  std::iota(words.begin(), words.end(), 0);
  std::ranges::transform(words, words.begin(), word);
  return words;
}

class AtSize : public testing::TestWithParam<uint32_t> {
 protected:
  const uint32_t size = GetParam();
  const Gpu gpu{{.force_lower = {Feature::large_workgroups}, .subgroup_size = size}};
};

TEST_P(AtSize, EveryPropertyAgrees) {
  const runtime::Abilities& presented = gpu.presented();
  const VkPhysicalDeviceLimits& limits = presented.properties.limits;
  EXPECT_EQ(presented.subgroup.subgroupSize, size);
  EXPECT_EQ(presented.size_control.minSubgroupSize, size);
  EXPECT_EQ(presented.size_control.maxSubgroupSize, size);
  EXPECT_EQ(presented.size_control.maxComputeWorkgroupSubgroups, 1024 / size);
  EXPECT_EQ((presented.subgroup.supportedOperations & VK_SUBGROUP_FEATURE_QUAD_BIT) != 0,
            size >= 4);
  EXPECT_EQ(limits.maxComputeWorkGroupInvocations, 1024);
  EXPECT_THAT(limits.maxComputeWorkGroupSize,
              testing::ElementsAre(1024, 1024, std::max(64U, size)));
}

TEST_P(AtSize, BuiltInsAgreeInSpecializedWorkgroups) {
  // The unordered read makes narrowing renumber the invocations as well.
  const Words code = compile(R"(
layout(local_size_x_id = 0, local_size_y_id = 1, local_size_z_id = 2) in;
shared uint own[1024];
void main() {
  const uint count = gl_WorkGroupSize.x * gl_WorkGroupSize.y * gl_WorkGroupSize.z;
  own[gl_LocalInvocationIndex] = gl_WorkGroupID.y * count + gl_LocalInvocationIndex;
  const uint record[] = {
      gl_SubgroupSize, gl_SubgroupInvocationID, gl_SubgroupID, gl_NumSubgroups,
      subgroupBallotBitCount(gl_SubgroupGeMask), subgroupAdd(1u),
      gl_LocalInvocationID.x, gl_LocalInvocationID.y, gl_LocalInvocationID.z,
      gl_GlobalInvocationID.y};
  for (uint i = 0; i < 10; ++i) outputs[10 * own[gl_LocalInvocationIndex] + i] = record[i];
})",
                             size % 3 == 1 ? SpirvVersion::v1_6 : SpirvVersion::v1_3);
  for (const auto& [x, y, z] : {std::array{5U, 7U, 3U}, {1U, 1024U, 1U}, {3U, 5U, 64U}}) {
    const uint32_t count = x * y * z;
    Words expected;
    for (uint32_t workgroup = 0; workgroup < 2; ++workgroup) {
      for (uint32_t i = 0; i < count; ++i) {
        expected.insert(expected.end(), {size, i % size, i / size, (count + size - 1) / size,
                                         size - i % size, std::min(size, count - i / size * size),
                                         i % x, i / x % y, i / x / y, workgroup * y + i / x % y});
      }
    }
    const runtime::Shader shader{code, {{0, bytes_of(x)}, {1, bytes_of(y)}, {2, bytes_of(z)}}};
    EXPECT_TRUE(gpu.compute(shader, {}, expected.size(), {1, 2}) == expected) << count;
  }
}

TEST_P(AtSize, RequiredSizeAndFullSubgroupsAreHonoured) {
  const runtime::Shader shader{.code = compile(R"(
layout(local_size_x_id = 0) in;
void main() { outputs[gl_LocalInvocationIndex] = subgroupAdd(1u); })"),
                               .specialization = {{0, bytes_of(3 * size)}},
                               .required_subgroup_size = size,
                               .flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT};
  EXPECT_EQ(gpu.compute(shader, {}, size_t{3} * size), Words(size_t{3} * size, size));
}

TEST_P(AtSize, PrivateStateIsEachInvocationsOwn) {
  const Words code = compile(R"(
layout(local_size_x = 200) in;
struct Pair { uint a; uvec2 b[2]; };
uint calls = 7;
Pair kept[3];
shared uint total;
uint swap_in(inout Pair pair, uint x) {
  ++calls;
  if (x % 3 == 0) return pair.b[1].y;
  pair.b[1].y = x;
  return subgroupMin(5u);
}
uint sum_of(uint values[4]) { return values[0] + values[1] + values[2] + values[3]; }
void main() {
  const uint i = gl_LocalInvocationIndex;
  uint values[4] = {i, 1, 2, 3};
  if (i == 0) total = 0;
  kept[i % 3] = Pair(i, uvec2[](uvec2(0), uvec2(0, 9)));
  barrier();
  values[1 + i % 3] = swap_in(kept[i % 3], i);
  atomicAdd(total, i);
  atomicMax(outputs[200], i);
  barrier();
  outputs[i] = sum_of(values) + kept[i % 3].b[1].y + calls + total;
})");
  const Words expected = tabulate(201, [](uint32_t i) {
    const uint32_t swapped = i % 3 == 0 ? 9 + 9 : 5 + i;
    return i == 200 ? 199 : i + 6 - (1 + i % 3) + swapped + 8 + 199 * 100;
  });
  EXPECT_EQ(gpu.compute({code}, {}, 201), expected);
  EXPECT_EQ(gpu.compute({optimized(code)}, {}, 201), expected);
}

TEST_P(AtSize, SubgroupBarriersWorkInDivergentFlow) {
  const Words code = compile(R"(
layout(local_size_x = 256) in;
shared uint posts[256];
void main() {
  const uint i = gl_LocalInvocationIndex;
  uint x = i;
  for (uint trip = 0; trip <= gl_SubgroupID % 3; ++trip) {
    posts[i] = x;
    subgroupBarrier();
    x = posts[i ^ (gl_SubgroupSize - 1)] + 1000;
    subgroupBarrier();
  }
  posts[i] = x;
  barrier();
  outputs[i] = posts[255 - i];
})");
  EXPECT_EQ(gpu.compute({code}, {}, 256), tabulate(256, [&](uint32_t reader) {
              const uint32_t i = 255 - reader;
              const uint32_t trips = 1 + i / size % 3;
              return (trips % 2 == 1 ? i ^ (size - 1) : i) + 1000 * trips;
            }));
}

TEST_P(AtSize, ShadersThatCannotTellAreLeftAlone) {
  const Words code = compile(R"(
layout(local_size_x = 64) in;
shared uint sums[64];
void wait() { barrier(); }
void main() {
  const uint i = gl_LocalInvocationIndex;
  sums[i] = i;
  for (uint stride = 32; stride != 0; stride /= 2) {
    wait();
    if (i < stride) sums[i] += sums[i + stride];
  }
  wait();
  outputs[0] = sums[0];
})");
  EXPECT_EQ(gpu.compute({code}, {}, 1), Words{63 * 32});
  EXPECT_FALSE(gpu.rewrote(code));
}

INSTANTIATE_TEST_SUITE_P(, AtSize, testing::Values(1, 2, 16, 128));

// The classic ending of a reduction, which needs `width` lanes in step and uses no subgroup
// feature.
bool reduces_without_barriers(uint32_t size, uint32_t width) {
  const Gpu gpu({.subgroup_size = size});
  const Words code = compile(substitute(R"(
layout(local_size_x = 128) in;
shared uint sums[128];
void add_from(uint i, uint other) { sums[i] += sums[other]; }
void main() {
  const uint i = gl_LocalInvocationIndex;
  sums[i] = inputs[i];
  for (uint stride = ${width} / 2; stride != 0; stride /= 2) add_from(i, i ^ stride);
  outputs[i] = sums[i];
})",
                                        {{"width", std::to_string(width)}}));
  const Words output = gpu.compute({code}, tabulate(128, [](uint32_t i) { return i; }), 128);
  return output == tabulate(128, [&](uint32_t i) {
           return width * (i - i % width) + width * (width - 1) / 2;
         });
}

TEST(Lockstep, HoldsAcrossAWiderSubgroupAndNoFurther) {
  EXPECT_TRUE(reduces_without_barriers(32, 32));
  EXPECT_FALSE(reduces_without_barriers(32, 64));
}

TEST(Lockstep, HoldsAfterALoopThatLanesLeaveOneAtATime) {
  const Gpu gpu({.subgroup_size = 32});
  const Words code = compile(R"(
layout(local_size_x = 32) in;
shared uint posts[32];
void main() {
  const uint i = gl_LocalInvocationIndex;
  uint turn = 0;
  for (;; ++turn) {
    if (subgroupElect()) break;
  }
  posts[i] = turn;
  outputs[i] = posts[i ^ 31];
})");
  EXPECT_EQ(gpu.compute({code}, {}, 32), tabulate(32, [](uint32_t i) { return i ^ 31; }));
}

TEST(Lockstep, EndsAtTheEdgeOfANarrowerSubgroup) {
  EXPECT_TRUE(reduces_without_barriers(2, 2));
  EXPECT_FALSE(reduces_without_barriers(2, 4));
}

TEST(Composition, DoublesAndByteStoresIn1024InvocationsOf64Lanes) {
  const Gpu gpu({.force_lower = {Feature::large_workgroups, Feature::float64, Feature::int8,
                                 Feature::storage8, Feature::subgroup_clustered},
                 .subgroup_size = 64});
  const Words code = compile(R"(
#extension GL_EXT_shader_8bit_storage : require
layout(local_size_x = 32, local_size_y = 32) in;
layout(binding = 1) buffer Bytes { uint8_t bytes[]; };
shared double totals[16];
void main() {
  const uint i = gl_LocalInvocationIndex;
  // In single precision the large term would swallow the small one.
  const double sum = subgroupInclusiveAdd(1099511627776.0lf + double(inputs[i]));
  if (gl_SubgroupInvocationID == 63) totals[gl_SubgroupID] = sum;
  barrier();
  const double difference = totals[15 - gl_SubgroupID] - 64 * 1099511627776.0lf;
  const uint last = subgroupClusteredMax(i, 16);
  if (i % 3 != 0) bytes[1023 - i] = uint8_t(uint(difference) + last);
})");
  const Words input = tabulate(1024, [](uint32_t i) { return i * i % 97; });
  Words expected(256);
  for (uint32_t i = 0; i < 1024; ++i) {
    const auto mirrored = std::span(input).subspan(size_t{64} * (15 - i / 64), 64);
    const uint32_t byte = std::reduce(mirrored.begin(), mirrored.end(), i | 15) % 256;
    expected[(1023 - i) / 4] |= i % 3 == 0 ? 0 : byte << (1023 - i) % 4 * 8;
  }
  EXPECT_EQ(gpu.compute({code}, input, expected.size()), expected);
}

TEST(Images, AreReadOnBothSidesOfASubgroupOperation) {
  const Gpu gpu({.subgroup_size = 32});
  const Words code =
      runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, subgroup_glsl_header + std::string(R"(
layout(local_size_x = 40) in;
layout(binding = 0) uniform usamplerBuffer texels;
layout(binding = 1) buffer Output { uint outputs[]; };
uint below_highest(usamplerBuffer from, int i) {
  return texelFetch(from, int(subgroupMax(texelFetch(from, i).x)) - 1).x;
}
void main() {
  outputs[gl_LocalInvocationIndex] = below_highest(texels, int(gl_LocalInvocationIndex));
})"));
  const runtime::Buffer texels(gpu.device(), tabulate(40, [](uint32_t i) { return i; }));
  for (const Words& form : {code, optimized(code)}) {
    const runtime::Buffer output(gpu.device(), Words(40));
    runtime::Kernel(gpu.device(), {form},
                    {.buffers = {{texels, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER}, output}})
        .dispatch();
    EXPECT_EQ(output.read(), tabulate(40, [](uint32_t i) { return i < 32 ? 30 : 38; }));
  }
}

TEST(LargeWorkgroups, BeyondWhatIsPresentedAreRefused) {
  Gpu gpu({.force_lower = {Feature::large_workgroups}});
  const runtime::Shader shader{
      compile("layout(local_size_x_id = 0) in; void main() { outputs[0] = 1; }"),
      {{0, bytes_of(2048)}}};
  EXPECT_THROW(gpu.compute(shader, {}, 1), std::runtime_error);
  EXPECT_THAT(gpu.take_messages(), testing::ElementsAre(testing::HasSubstr("2048")));
}

}  // namespace
}  // namespace downshift::test
