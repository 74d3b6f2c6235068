// Devices that no driver here is. The passes are told about one, and their result runs on a driver
// that is made to stand in for it.

#include <gmock/gmock.h>

#include <algorithm>

#include "passes/ir/tools.h"
#include "passes/lower.h"
#include "tests/support/divergent/program.h"
#include "tests/support/effort.h"
#include "tests/support/features.h"
#include "tests/support/gpu.h"
#include "tests/support/random.h"

namespace downshift::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

passes::Lowered lower_for(const Words& code, passes::Target target, uint32_t size) {
  const passes::Stage stage{.allows_varying_subgroup_size = true};
  passes::Outcome outcome = passes::lower(
      code, {.target = std::move(target), .subgroup_size = size, .validate = true}, stage);
  if (const auto* failure = std::get_if<passes::Failure>(&outcome)) {
    throw std::runtime_error(failure->message);
  }
  return std::get<passes::Lowered>(std::move(outcome));
}

// Returns the features that the lowered programs used.
FeatureSet check_programs(const Gpu& gpu, const passes::Target& target, uint32_t size) {
  FeatureSet used;
  for (uint32_t seed = 0; seed < effort(); ++seed) {
    const divergent::Program program =
        divergent::generate_with_barriers(seed + size, {size, 2 * size + 3});
    Words code = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, divergent::to_glsl(program),
                                       runtime::SpirvVersion::v1_6);
    code = lower_for(code, target, size).words;
    used = used | features_used_by(code);

    Words input(size_t{2} * program.shape.workgroup_size);
    std::ranges::generate(input, [random = Random(seed)]() mutable { return random.word(); });
    EXPECT_EQ(gpu.compute({code}, input, input.size(), {2}), divergent::evaluate(program, input));
  }
  return used;
}

TEST(OneLaneDevice, RunsWideSubgroupsWithNoSubgroupOperation) {
  const Gpu gpu({.subgroup_size = 1});
  const passes::Target target{
      .features = all_features - subgroup_features, .subgroup_size = 1, .subgroup_sizes = {1, 1}};
  EXPECT_EQ(to_list(check_programs(gpu, target, 32)), "");
}

TEST(VaryingDevice, RunsSizesBelowWithinAndAboveItsRange) {
  const Gpu gpu;
  const passes::Target target{.subgroup_size = 8, .subgroup_sizes = {4, 16}};
  for (const uint32_t size : {2U, 8U, 32U}) {
    check_programs(gpu, target, size);
  }
}

TEST(Narrowing, MarksDescriptorIndicesOrSaysThatItCannot) {
  const Words code = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 460
#extension GL_KHR_shader_subgroup_basic : require
layout(binding = 0) buffer Data { uint word; } data[4];
layout(binding = 1) uniform usampler2D images[4];
void main() { data[gl_SubgroupID].word = texelFetch(images[gl_SubgroupID], ivec2(0), 0).x; })");
  const passes::Lowered lowered = lower_for(
      code, {.non_uniform_indexing = {spv::Capability::SampledImageArrayNonUniformIndexing}}, 4);

  const std::string text = ir::disassemble(lowered.words);
  const size_t image = text.find(" = OpImage ");
  const size_t start = text.rfind('%', image);
  EXPECT_THAT(text, HasSubstr("OpDecorate " + text.substr(start, image - start) + " NonUniform"));
  EXPECT_THAT(text, HasSubstr("OpCapability SampledImageArrayNonUniformIndexing"));
  EXPECT_THAT(text, Not(HasSubstr("OpCapability StorageBufferArrayNonUniformIndexing")));
  EXPECT_THAT(lowered.notes, testing::ElementsAre(ContainsRegex("lacks StorageBufferArray")));
}

}  // namespace
}  // namespace downshift::test
