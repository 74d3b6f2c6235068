// Devices that no driver here is. The passes are told about one, and their result runs on a driver
// that is made to stand in for it.

#include <gmock/gmock.h>

#include <algorithm>

#include "passes/ir/binary/tools.h"
#include "passes/lower.h"
#include "tests/support/divergent/program.h"
#include "tests/support/effort.h"
#include "tests/support/features.h"
#include "tests/support/gpu.h"
#include "tests/support/random.h"
#include "tests/support/subgroup_glsl.h"
#include "tests/support/text.h"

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

TEST(Coarsening, PassesRayQueriesWithoutCopyingThem) {
  const Words code = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 460
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_ray_query : require
layout(local_size_x = 128) in;
layout(binding = 0) buffer Hits { uint hits[]; };
layout(binding = 1) uniform accelerationStructureEXT scene;
void trace(rayQueryEXT query) { while (rayQueryProceedEXT(query)) {} }
void main() {
  rayQueryEXT query;
  rayQueryInitializeEXT(query, scene, 0, 255, vec3(0), 0, vec3(1), 1);
  trace(query);
  hits[gl_SubgroupInvocationID] = rayQueryGetIntersectionTypeEXT(query, true);
})");
  const std::string text = ir::disassemble(lower_for(code, {}, 128).words);
  EXPECT_THAT(text, HasSubstr("OpRayQueryProceedKHR"));
  EXPECT_THAT(text, Not(HasSubstr("%trace")));
}

TEST(Coarsening, GrowsLinearlyWithVariablesAndExits) {
  const auto lowered_size = [](uint32_t count) {
    std::string exits;
    std::string uses;
    for (uint32_t i = 0; i < count; ++i) {
      const std::map<std::string, std::string> number = {{"n", std::to_string(i)}};
      exits += substitute("uint v${n} = words[${n}]; if (v${n} == 7) break;\n", number);
      uses += substitute("words[${n}] = v${n};\n", number);
    }
    const std::string source =
        subgroup_glsl_header + substitute(R"(
layout(binding = 0) buffer Words { uint words[]; };
void main() { for (;;) { ${exits} words[0] = subgroupAdd(1u); ${uses} } })",
                                          {{"exits", exits}, {"uses", uses}});
    return lower_for(runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, source), {}, 64)
        .words.size();
  };
  EXPECT_LT(lowered_size(200), 2 * lowered_size(100));
}

TEST(Coarsening, GrowsLinearlyWithAChainOfEarlyReturns) {
  const auto lowered_size = [](uint32_t length) {
    std::string source = subgroup_glsl_header + std::string(R"(
layout(local_size_x = 64) in;
layout(binding = 0) buffer Words { uint words[]; };
uint f0(uint x) { return subgroupAdd(x); })");
    for (uint32_t n = 1; n <= length; ++n) {
      source +=
          substitute("uint f${n}(uint x) { if (x == ${n}) return 1; return f${m}(x + 2) + x; }",
                     {{"n", std::to_string(n)}, {"m", std::to_string(n - 1)}});
    }
    source +=
        "void main() { words[0] = f" + std::to_string(length) + "(gl_LocalInvocationIndex); }";
    return lower_for(runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, source), {}, 64)
        .words.size();
  };
  EXPECT_LT(lowered_size(200), 2 * lowered_size(100) * 11 / 10);
}

size_t count_in(const std::string& text, const std::string& word) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find(word, at + 1)) != std::string::npos;) {
    ++count;
  }
  return count;
}

// Inlined, each function adds a loop and an `if`. Lavapipe follows 80 levels, and SPIR-V 1,023.
TEST(Coarsening, FlattensUniformCallsThatWouldNestTooDeeply) {
  std::string source = subgroup_glsl_header + std::string(R"(
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer Input { uint inputs[]; };
layout(binding = 1) buffer Output { uint outputs[]; };
uint f0(uint x) { return subgroupAdd(x); })");
  for (uint32_t n = 1; n <= 50; ++n) {
    source += substitute(
        "uint f${n}(uint x) { if (gl_WorkGroupID.x == ${n}) return 7; else return f${m}(x) + 1; }",
        {{"n", std::to_string(n)}, {"m", std::to_string(n - 1)}});
  }
  const Words code = runtime::compile_glsl(
      VK_SHADER_STAGE_COMPUTE_BIT, source + "void main() { outputs[gl_WorkGroupID.x] = f50(1); }");
  const Gpu gpu({.subgroup_size = 32});
  EXPECT_THAT(gpu.compute({code}, {}, 3, {3}), testing::ElementsAre(32 + 50, 7 + 49, 7 + 48));
  EXPECT_LT(count_in(gpu.lowered_assembly(code), "OpLoopMerge"), 40);
}

Words wide_sum() {
  return runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, subgroup_glsl_header + std::string(R"(
layout(local_size_x = 256) in;
layout(binding = 0) buffer Words { uint words[]; };
void main() {
  uint sum = 0;
  for (uint i = 0; i < words[0]; ++i) sum += subgroupAdd(words[gl_LocalInvocationIndex + i]);
  words[gl_LocalInvocationIndex] = sum;
})"));
}

TEST(Coarsening, KeepsUniformLoopsAndNeedsNoVariables) {
  const std::string text = ir::disassemble(lower_for(wide_sum(), {}, 64).words);
  EXPECT_EQ(count_in(text, "OpLoopMerge"), 1);
  EXPECT_EQ(count_in(text, "OpGroupNonUniform"), 1);
  EXPECT_EQ(count_in(text, "OpLoad %uint") - count_in(text, "OpLoad %uint %Subgroup"), 1 + 2);
  EXPECT_THAT(text, Not(ContainsRegex("OpVariable .* (Private|Function)\n")));
}

TEST(Coarsening, AsksForTheReconvergenceThatTheDriverOffers) {
  const auto text_for = [](passes::Reconvergence offered) {
    return ir::disassemble(lower_for(wide_sum(), {.reconvergence = offered}, 128).words);
  };
  EXPECT_THAT(text_for(passes::Reconvergence::subgroup_uniform),
              HasSubstr("%main SubgroupUniformControlFlowKHR"));
  EXPECT_THAT(text_for(passes::Reconvergence::maximal), HasSubstr("%main MaximallyReconvergesKHR"));
  EXPECT_EQ(count_in(text_for(passes::Reconvergence::none), "OpExecutionMode"), 1);
}

auto refusal(const std::string& cause) {
  return testing::ThrowsMessage<std::runtime_error>(HasSubstr(cause));
}

TEST(Resizing, RefusesByNameWhatWorksOnTheDriversLanes) {
  const Words code = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 460
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 256) in;
layout(binding = 0) buffer Floats { float floats[]; };
void main() {
  coopMatStore(coopmat<float, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>(1), floats, 0, 16,
               gl_CooperativeMatrixLayoutRowMajor);
})");
  for (const uint32_t size : {8U, 128U}) {
    EXPECT_THAT([&] { lower_for(code, {}, size); }, refusal("OpCooperativeMatrixStoreKHR"));
  }
  const passes::Target small{.features = all_features - FeatureSet{Feature::large_workgroups},
                             .max_workgroup_invocations = 128};
  EXPECT_THAT(ir::disassemble(lower_for(code, small, 32).words), HasSubstr("LocalSize 128 1 1"));
}

TEST(Coarsening, RefusesByNameAnInstructionThatItDoesNotKnow) {
  const Words code = ir::assemble(R"(
           OpCapability Shader
           OpCapability GroupNonUniform
           OpCapability TensorAddressingNV
           OpExtension "SPV_NV_tensor_addressing"
           OpMemoryModel Logical GLSL450
           OpEntryPoint GLCompute %main "main"
           OpExecutionMode %main LocalSize 64 1 1
   %void = OpTypeVoid
 %action = OpTypeFunction %void
   %uint = OpTypeInt 32 0
    %one = OpConstant %uint 1
 %layout = OpTypeTensorLayoutNV %one %one
   %main = OpFunction %void None %action
  %entry = OpLabel
   %made = OpCreateTensorLayoutNV %layout
           OpReturn
           OpFunctionEnd)",
                                  static_cast<uint32_t>(runtime::SpirvVersion::v1_5));
  EXPECT_THAT([&] { lower_for(code, {}, 64); }, refusal("OpCreateTensorLayoutNV"));
}

TEST(Narrowing, MarksDescriptorIndicesOrSaysThatItCannot) {
  const Words code = runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 460
#extension GL_KHR_shader_subgroup_basic : require
layout(binding = 0) buffer Data { uint word; } data[4];
layout(binding = 1) uniform usampler2D images[4];
uint first_texel(usampler2D image) { return texelFetch(image, ivec2(0), 0).x; }
void main() { data[gl_SubgroupID].word = first_texel(images[gl_SubgroupID]); })");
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
