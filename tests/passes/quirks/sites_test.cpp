#include "passes/quirks/sites.h"

#include "passes/ir/binary/tools.h"
#include "tests/passes/quirks/kernels.h"

namespace downshift::test {
namespace {

using testing::ElementsAre;

// Each result comes from one site. 2049 is the first integer that is no half.
Words shader_with_sites() {
  return ir::assemble(R"(
              OpCapability Shader
              OpMemoryModel Logical GLSL450
              OpEntryPoint GLCompute %main "main" %out
              OpExecutionMode %main LocalSize 1 1 1
      %file = OpString "a.comp"
              OpName %depth "depth"
              OpMemberName %Out 2 "tint"
              OpDecorate %sum RelaxedPrecision
              OpDecorate %depth RelaxedPrecision
              OpMemberDecorate %Out 2 RelaxedPrecision
              OpDecorate %Out Block
              OpMemberDecorate %Out 0 Offset 0
              OpMemberDecorate %Out 1 Offset 4
              OpMemberDecorate %Out 2 Offset 8
              OpDecorate %out DescriptorSet 0
              OpDecorate %out Binding 1
      %void = OpTypeVoid
    %action = OpTypeFunction %void
     %float = OpTypeFloat 32
      %uint = OpTypeInt 32 0
       %Out = OpTypeStruct %float %float %float
    %to_Out = OpTypePointer StorageBuffer %Out
 %to_member = OpTypePointer StorageBuffer %float
  %to_local = OpTypePointer Function %float
       %out = OpVariable %to_Out StorageBuffer
        %u0 = OpConstant %uint 0
        %u1 = OpConstant %uint 1
        %u2 = OpConstant %uint 2
        %f1 = OpConstant %float 1
     %f2048 = OpConstant %float 2048
     %f2049 = OpConstant %float 2049
      %main = OpFunction %void None %action
     %entry = OpLabel
     %depth = OpVariable %to_local Function
              OpLine %file 7 0
              OpStore %depth %f2049
              OpLine %file 8 0
       %sum = OpFAdd %float %f2048 %f1
              OpLine %file 9 0
    %loaded = OpLoad %float %depth
        %o0 = OpAccessChain %to_member %out %u0
        %o1 = OpAccessChain %to_member %out %u1
        %o2 = OpAccessChain %to_member %out %u2
              OpStore %o0 %loaded
              OpStore %o1 %sum
              OpStore %o2 %f2049
              OpReturn
              OpFunctionEnd)",
                      static_cast<uint32_t>(ir::Version::v1_5));
}

std::vector<float> results_with_sites(const std::string& sites) {
  const Gpu gpu(with_quirks("mediump", {.settings = {{"mediump_sites", sites}}}));
  return run_on_floats(gpu, shader_with_sites(), {}, 3);
}

TEST(MediumpSites, AreListedAndEachCanBeChosenByItsKey) {
  const auto sites = passes::quirks::mediump_sites(shader_with_sites());
  ASSERT_EQ(sites.size(), 3);
  EXPECT_EQ(describe(sites[0]), "variable depth at a.comp:7");
  EXPECT_EQ(describe(sites[1]), "variable tint");
  EXPECT_EQ(describe(sites[2]), "line a.comp:8");
  EXPECT_THAT(results_with_sites(sites[0].key), ElementsAre(2048, 2049, 2049));
  EXPECT_THAT(results_with_sites(sites[1].key), ElementsAre(2049, 2049, 2048));
  EXPECT_THAT(results_with_sites(sites[2].key), ElementsAre(2049, 2048, 2049));
}

TEST(MediumpSites, CanBeChosenByNameOrLine) {
  EXPECT_THAT(results_with_sites("tint, 8"), ElementsAre(2049, 2048, 2048));
  EXPECT_THAT(results_with_sites("7"), ElementsAre(2048, 2049, 2049));
}

}  // namespace
}  // namespace downshift::test
