// Valid modules of forms that compilers seldom write.

#include <gmock/gmock.h>

#include "passes/lower.h"
#include "tests/robustness/skeleton.h"

namespace downshift::test {
namespace {

// Both the module and the result go through the validator.
void expect_lowered(const Words& module, FeatureSet missing, OptInSet opt_in = {}) {
  const passes::Options options = {
      .target = {.features = all_features - missing}, .opt_in = opt_in, .validate = true};
  const passes::Outcome outcome = passes::lower(module, options, {});
  if (const auto* failure = std::get_if<passes::Failure>(&outcome)) {
    FAIL() << failure->message;
  }
  EXPECT_TRUE(std::holds_alternative<passes::Lowered>(outcome));
}

TEST(Oddities, AConstantIndexPastTheEndOfABuiltIn) {
  expect_lowered(shader_with({.entry_points = "%id",
                              .annotations = "OpDecorate %id BuiltIn GlobalInvocationId",
                              .globals = R"(%uvec3 = OpTypeVector %uint 3
                                            %whole = OpTypePointer Input %uvec3
                                             %part = OpTypePointer Input %uint
                                               %id = OpVariable %whole Input)",
                              .code = R"(%fourth = OpAccessChain %part %id %subgroup
                                          %value = OpLoad %uint %fourth)"}),
                 {}, {OptIn::global_id_from_workgroup});
}

TEST(Oddities, ShaderIsImpliedOnlyByACapabilityThatGoes) {
  constexpr size_t first_capability = 6;
  Words module = shader_with({});
  module.at(first_capability) = static_cast<uint32_t>(spv::Capability::DrawParameters);
  expect_lowered(module, {Feature::draw_parameters, Feature::subgroup_clustered});
}

// This one is spirv-opt's doing.
TEST(Oddities, ADebugScopeEndsAfterTheLastBlock) {
  expect_lowered(shader_with({.imports = R"(OpExtension "SPV_KHR_non_semantic_info"
                                  %debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.100")",
                              .functions = R"(%other = OpFunction %void None %action
                                              %block = OpLabel
                                                       OpReturn
                                              %scope = OpExtInst %void %debug DebugNoScope
                                                       OpFunctionEnd)"}),
                 {Feature::subgroup_clustered});
}

}  // namespace
}  // namespace downshift::test
