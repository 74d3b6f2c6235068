#include <gtest/gtest.h>

#include "tests/passes/types/mixes.h"
#include "tests/support/features.h"

namespace downshift::test {
namespace {

// Each invocation chooses a buffer, and walks along it with a pointer that it hands to a function,
// which adds 1 to what it points to. Then it stores how far it went.
constexpr const char* walking_shader = R"(
OpCapability Shader
OpCapability Int8
OpCapability StorageBuffer8BitAccess
OpCapability VariablePointers
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %id %first %second
OpExecutionMode %main LocalSize 2 1 1
OpDecorate %id BuiltIn LocalInvocationIndex
OpDecorate %bytes ArrayStride 1
OpDecorate %pointer ArrayStride 1
OpDecorate %block Block
OpMemberDecorate %block 0 Offset 0
OpMemberDecorate %block 1 Offset 4
OpDecorate %first DescriptorSet 0
OpDecorate %first Binding 0
OpDecorate %second DescriptorSet 0
OpDecorate %second Binding 1
%void = OpTypeVoid
%bool = OpTypeBool
%byte = OpTypeInt 8 0
%uint = OpTypeInt 32 0
%n0 = OpConstant %uint 0
%n1 = OpConstant %uint 1
%n2 = OpConstant %uint 2
%n6 = OpConstant %uint 6
%one = OpConstant %byte 1
%id_pointer = OpTypePointer Input %uint
%id = OpVariable %id_pointer Input
%bytes = OpTypeRuntimeArray %byte
%block = OpTypeStruct %uint %bytes
%block_pointer = OpTypePointer StorageBuffer %block
%pointer = OpTypePointer StorageBuffer %byte
%word_pointer = OpTypePointer StorageBuffer %uint
%first = OpVariable %block_pointer StorageBuffer
%second = OpVariable %block_pointer StorageBuffer
%main_type = OpTypeFunction %void
%bump_type = OpTypeFunction %void %pointer

%bump = OpFunction %void None %bump_type
%target = OpFunctionParameter %pointer
%bump_entry = OpLabel
%old = OpLoad %byte %target
%new = OpIAdd %byte %old %one
OpStore %target %new
OpReturn
OpFunctionEnd

%main = OpFunction %void None %main_type
%entry = OpLabel
%index = OpLoad %uint %id
%is_first = OpIEqual %bool %index %n0
%buffer = OpSelect %block_pointer %is_first %first %second
%start = OpAccessChain %pointer %buffer %n1 %index
%end = OpPtrAccessChain %pointer %start %n6
OpBranch %header
%header = OpLabel
%at = OpPhi %pointer %start %entry %next %body
%goes_on = OpPtrNotEqual %bool %at %end
OpLoopMerge %exit %body None
OpBranchConditional %goes_on %body %exit
%body = OpLabel
%nothing = OpFunctionCall %void %bump %at
%next = OpPtrAccessChain %pointer %at %n2
OpBranch %header
%exit = OpLabel
%distance = OpPtrDiff %uint %at %start
%count = OpAccessChain %word_pointer %buffer %n0
OpStore %count %distance
OpReturn
OpFunctionEnd)";

class VariablePointers : public testing::TestWithParam<Mix> {};

TEST_P(VariablePointers, LeadIntoEitherBuffer) {
  const Gpu gpu(GetParam().options());
  const Words initial = {0, 0x400030FF, 0x80706050};
  const runtime::Buffer first(gpu.device(), initial);
  const runtime::Buffer second(gpu.device(), initial);
  runtime::Kernel(gpu.device(), {assemble(walking_shader)}, {.buffers = {first, second}})
      .dispatch();
  EXPECT_EQ(first.read(), (Words{6, 0x40013000, 0x80706051}));
  EXPECT_EQ(second.read(), (Words{6, 0x410031FF, 0x80706150}));
}

std::vector<Mix> mixes_with_pointers() {
  return driver_abilities().features11.variablePointers == VK_TRUE ? storage_mixes()
                                                                   : std::vector<Mix>();
}

INSTANTIATE_TEST_SUITE_P(, VariablePointers, testing::ValuesIn(mixes_with_pointers()),
                         testing::PrintToStringParamName());
GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(VariablePointers);

}  // namespace
}  // namespace downshift::test
