// Correct programs stay silent and keep their results, whatever else the layer does to them.

#include <gmock/gmock.h>

#include <algorithm>

#include "tests/passes/checks/checked_gpu.h"
#include "tests/support/divergent/program.h"
#include "tests/support/effort.h"
#include "tests/support/optimize.h"
#include "tests/support/random.h"

namespace downshift::test {
namespace {

void expect_silent_and_right(CheckedGpu& gpu, uint32_t index) {
  const uint64_t seed = uint64_t{gpu.lanes()} << 32 | index;
  const divergent::Shape shape{gpu.lanes(), 3 * gpu.lanes() - index % 3};
  const divergent::Program program = index % 2 == 0
                                         ? divergent::generate(seed, shape)
                                         : divergent::generate_with_barriers(seed, shape);
  const std::string source = divergent::to_glsl(program);
  const Words code = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, source,
                                           runtime::SpirvVersion::v1_5, runtime::DebugInfo::lines);
  Words input(size_t{2} * shape.workgroup_size);
  std::ranges::generate(input, [random = Random(seed)]() mutable { return random.word(); });
  EXPECT_TRUE(gpu.compute({index / 2 % 2 == 0 ? code : optimized(code)}, input, input.size(),
                          {2}) == divergent::evaluate(program, input))
      << "program " << index << '\n'
      << source;
  EXPECT_THAT(gpu.take_messages(), testing::IsEmpty()) << "program " << index << '\n' << source;
}

TEST(RandomPrograms, AreSilentAndKeepTheirResults) {
  CheckedGpu gpu;
  for (uint32_t index = 0; index < 4 * effort(); ++index) {
    expect_silent_and_right(gpu, index);
  }
}

TEST(RandomPrograms, AreSilentAtOtherSizes) {
  for (const uint32_t size : {2U, 16U}) {
    CheckedGpu gpu({.subgroup_size = size});
    for (uint32_t index = 1; index <= effort(); ++index) {
      expect_silent_and_right(gpu, index);
    }
  }
}

constexpr const char* one_fault_for_each_check = R"(layout(local_size_x = 32) in;
    shared uint64_t posted[32];
    void main() {
      uint i = gl_LocalInvocationIndex;
      uint step = inp[FAULTY];
      posted[i] = uint64_t(i) << 40;
      barrier();
      uint16_t narrow[2] = {uint16_t(1), uint16_t(2)};
      o[i] = uint(posted[31 - i] >> 40 + 24 * step);  // finds undefined: 64-bit value by 64
      o[i + 32] = narrow[1 + step];  // finds bounds: narrow with 2
      o[i + 64] = subgroupBroadcast(i & 1, i & step);  // finds uniformity: must be uniform
      f[i + 96] = float(tanh(float16_t(12 * step)));  // finds precision: tanh of 12
      barrier();
      if (i == 0) posted[0] = 1;
      if (i == 31 * step) o[128] = uint(posted[0]);  // finds races: invocation 31 reads posted[0]
      if (i < 32 - 16 * step) barrier();  // finds barriers: only 16 of 32
    })";

void expect_the_same_findings(const GpuOptions& options) {
  CheckedGpu gpu(options);
  gpu.run(one_fault_for_each_check);
  const Words output = gpu.run(one_fault_for_each_check, {CheckedGpu::Twin::corrected});
  EXPECT_THAT((Words{output[1], output[33], output[65], output[97], output[128]}),
              testing::ElementsAre(30, 2, 0, 0, 1));
}

TEST(ChecksTogether, WithEmulatedTypesAndOperations) {
  expect_the_same_findings(
      {.force_lower =
           subgroup_features | FeatureSet{Feature::int16, Feature::int64, Feature::float16}});
}

TEST(ChecksTogether, WithOtherSubgroupSizes) {
  expect_the_same_findings({.subgroup_size = 2});
  expect_the_same_findings({.subgroup_size = 16});
}

TEST(ChecksTogether, WithQuirks) {
  CheckedGpu gpu(
      {.settings = {
           {"quirks", "mediump,loose_functions,fast_math,reverse_order,scalar_descriptors"}}});
  gpu.run(one_fault_for_each_check);
  gpu.run(one_fault_for_each_check, {CheckedGpu::Twin::corrected});
}

TEST(ChecksTogether, WithAProfile) {
  CheckedGpu gpu({.settings = {{"profile", "apple-m1"}}});
  gpu.take_messages();  // Where the driver falls short of the profile.
  gpu.run(one_fault_for_each_check);
}

TEST(ChecksTogether, WithPoison) {
  expect_the_same_findings({.settings = {{"checks", "all,poison"}}});
}

TEST(ChecksTogether, WithTheVulkanMemoryModel) {
  const std::string source =
      std::string("#pragma use_vulkan_memory_model\n") + one_fault_for_each_check;
  CheckedGpu().run(source);
}

}  // namespace
}  // namespace downshift::test
