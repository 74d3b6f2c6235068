#include "tests/support/assembly.h"

#include "passes/ir/binary/tools.h"
#include "tests/support/text.h"

namespace downshift::test {
namespace {

constexpr const char* kernel_frame = R"(
OpCapability Shader
${capabilities}
${extensions}
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main" %id ${buffers}
OpExecutionMode %main LocalSize ${invocations} 1 1
${annotations}
OpDecorate %id BuiltIn GlobalInvocationId
OpDecorate %inputs ArrayStride ${input_stride}
OpDecorate %outputs ArrayStride ${output_stride}
OpDecorate %In Block
OpDecorate %Out Block
OpMemberDecorate %In 0 Offset 0
OpMemberDecorate %Out 0 Offset 0
OpDecorate %in DescriptorSet 0
OpDecorate %in Binding 0
OpDecorate %out DescriptorSet 0
OpDecorate %out Binding 1
%void = OpTypeVoid
%signature = OpTypeFunction %void
%uint = OpTypeInt 32 0
%zero = OpConstant %uint 0
${declarations}
%ids = OpTypeVector %uint 3
%id_pointer = OpTypePointer Input %ids
%id = OpVariable %id_pointer Input
%inputs = OpTypeRuntimeArray ${input}
%outputs = OpTypeRuntimeArray ${output}
%In = OpTypeStruct %inputs
%Out = OpTypeStruct %outputs
%In_pointer = OpTypePointer StorageBuffer %In
%Out_pointer = OpTypePointer StorageBuffer %Out
%input_pointer = OpTypePointer StorageBuffer ${input}
%output_pointer = OpTypePointer StorageBuffer ${output}
%in = OpVariable %In_pointer StorageBuffer
%out = OpVariable %Out_pointer StorageBuffer
%main = OpFunction %void None %signature
%entry = OpLabel
%position = OpLoad %ids %id
%row = OpCompositeExtract %uint %position 0
%from = OpAccessChain %input_pointer %in %zero %row
%to = OpAccessChain %output_pointer %out %zero %row
${body}
OpReturn
OpFunctionEnd)";

}  // namespace

std::string AssemblyKernel::text() const {
  std::string declared;
  for (const std::string& capability : capabilities) {
    declared += "OpCapability " + capability + '\n';
  }
  return substitute(kernel_frame,
                    {{"capabilities", declared},
                     {"extensions", extensions},
                     {"buffers", version >= runtime::SpirvVersion::v1_4 ? "%in %out" : ""},
                     {"invocations", std::to_string(invocations)},
                     {"annotations", annotations},
                     {"declarations", declarations},
                     {"input", input.name},
                     {"input_stride", std::to_string(input.stride)},
                     {"output", output.name},
                     {"output_stride", std::to_string(output.stride)},
                     {"body", body}});
}

Words AssemblyKernel::assemble() const {
  return ir::assemble(text(), static_cast<uint32_t>(version));
}

}  // namespace downshift::test
