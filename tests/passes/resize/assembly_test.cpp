// Valid forms that glslang does not write. Each shader has %i, its index, and must write %to.

#include <gtest/gtest.h>

#include <numeric>

#include "passes/ir/binary/tools.h"
#include "tests/support/gpu.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

constexpr uint32_t invocations = 512;

struct Parts {
  std::string capabilities;
  std::string annotations;
  std::string globals;  // They define %element, of which both buffers are arrays.
  std::string code;
  std::string functions;
  std::string interface;
};

// Runs it coarsened, and expects each invocation's element to be copied from %from to %to.
void expect_copy(const Parts& parts, uint32_t element_bytes) {
  const std::string text = substitute(R"(
             OpCapability Shader
             ${capabilities}
             OpMemoryModel Logical GLSL450
             OpEntryPoint GLCompute %main "main" %index %in %out ${interface}
             OpExecutionMode %main LocalSize 512 1 1
             OpDecorate %index BuiltIn LocalInvocationIndex
             OpDecorate %array ArrayStride ${stride}
             OpDecorate %block Block
             OpMemberDecorate %block 0 Offset 0
             OpDecorate %in DescriptorSet 0
             OpDecorate %in Binding 0
             OpDecorate %out DescriptorSet 0
             OpDecorate %out Binding 1
             ${annotations}
     %void = OpTypeVoid
   %action = OpTypeFunction %void
     %uint = OpTypeInt 32 0
     %zero = OpConstant %uint 0
%workgroup = OpConstant %uint 2
             ${globals}
    %array = OpTypeRuntimeArray %element
    %block = OpTypeStruct %array
 %to_block = OpTypePointer StorageBuffer %block
   %to_one = OpTypePointer StorageBuffer %element
 %to_index = OpTypePointer Input %uint
    %index = OpVariable %to_index Input
       %in = OpVariable %to_block StorageBuffer
      %out = OpVariable %to_block StorageBuffer
     %main = OpFunction %void None %action
    %entry = OpLabel
        %i = OpLoad %uint %index
     %from = OpAccessChain %to_one %in %zero %i
       %to = OpAccessChain %to_one %out %zero %i
    %value = OpLoad %element %from
             ${code}
             OpReturn
             OpFunctionEnd
             ${functions})",
                                      {{"capabilities", parts.capabilities},
                                       {"interface", parts.interface},
                                       {"stride", std::to_string(element_bytes)},
                                       {"annotations", parts.annotations},
                                       {"globals", parts.globals},
                                       {"code", parts.code},
                                       {"functions", parts.functions}});
  const Words code = ir::assemble(text, static_cast<uint32_t>(runtime::SpirvVersion::v1_5));
  const Gpu gpu({.force_lower = {Feature::large_workgroups}});
  Words input(size_t{invocations} * element_bytes / sizeof(uint32_t));
  std::iota(input.begin(), input.end(), 0x81828384);
  EXPECT_EQ(gpu.compute({code}, input, input.size()), input);
  EXPECT_TRUE(gpu.rewrote(code));
}

// The shader cannot compute with bytes, so it cannot keep one in a variable either.
TEST(Assembly, AStorageOnlyByteLivesAcrossABarrier) {
  expect_copy({.capabilities = "OpCapability StorageBuffer8BitAccess",
               .globals = "%element = OpTypeInt 8 1",
               .code = R"(OpControlBarrier %workgroup %workgroup %zero
                          OpStore %to %value)"},
              1);
}

TEST(Assembly, APhiHasATypeWithALayout) {
  expect_copy({.annotations = "OpMemberDecorate %element 0 Offset 0",
               .globals = R"(%element = OpTypeStruct %uint
                                %null = OpConstantNull %element
                                %bool = OpTypeBool)",
               .code = R"(%always = OpUGreaterThanEqual %bool %i %zero
                                    OpSelectionMerge %end None
                                    OpBranchConditional %always %wait %end
                            %wait = OpLabel
                                    OpControlBarrier %workgroup %workgroup %zero
                                    OpBranch %end
                             %end = OpLabel
                          %merged = OpPhi %element %null %entry %value %wait
                                    OpStore %to %merged)"},
              4);
}

TEST(Assembly, AParameterAliasesAPrivateVariable) {
  expect_copy({.annotations = "OpDecorate %global Aliased\nOpDecorate %pointer Aliased",
               .globals = R"(%element = OpTypeFloat 32
                          %to_private = OpTypePointer Private %element
                              %global = OpVariable %to_private Private
                           %signature = OpTypeFunction %element %to_private %element)",
               .code = R"(%passed = OpFunctionCall %element %through %global %value
                                    OpStore %to %passed)",
               .functions = R"(%through = OpFunction %element None %signature
                               %pointer = OpFunctionParameter %to_private
                              %argument = OpFunctionParameter %element
                                  %body = OpLabel
                                          OpStore %global %argument
                                  %read = OpLoad %element %pointer
                                          OpReturnValue %read
                                          OpFunctionEnd)",
               .interface = "%global"},
              4);
}

TEST(Assembly, ACalleesOnlyBarrierIsUnreachable) {
  expect_copy({.globals = "%element = OpTypeInt 32 1",
               .code = R"(%call = OpFunctionCall %void %callee
                                  OpStore %to %value)",
               .functions = R"(%callee = OpFunction %void None %action
                                 %body = OpLabel
                                         OpReturn
                                 %dead = OpLabel
                                         OpControlBarrier %workgroup %workgroup %zero
                                         OpReturn
                                         OpFunctionEnd)"},
              4);
}

}  // namespace
}  // namespace downshift::test
