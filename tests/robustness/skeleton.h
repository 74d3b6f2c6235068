#pragma once

#include <string>

#include "passes/ir/binary/tools.h"
#include "tests/support/dumps.h"

namespace downshift::test {

// Assembly to put into a compute shader that is rewritten wherever clustered operations are.
struct Parts {
  std::string imports;
  std::string entry_points;
  std::string annotations;
  std::string globals;
  std::string code;  // In the first block of %main.
  std::string functions;
};

inline Words shader_with(const Parts& parts) {
  return ir::assemble(R"(
            OpCapability Shader
            OpCapability GroupNonUniformClustered
)" + parts.imports + R"(
            OpMemoryModel Logical GLSL450
            OpEntryPoint GLCompute %main "main"
)" + parts.entry_points + R"(
            OpExecutionMode %main LocalSize 4 1 1
)" + parts.annotations + R"(
    %void = OpTypeVoid
  %action = OpTypeFunction %void
    %bool = OpTypeBool
    %true = OpConstantTrue %bool
    %uint = OpTypeInt 32 0
     %two = OpConstant %uint 2
%subgroup = OpConstant %uint 3
)" + parts.globals + R"(
    %main = OpFunction %void None %action
   %entry = OpLabel
     %sum = OpGroupNonUniformIAdd %uint %subgroup ClusteredReduce %two %two
)" + parts.code + R"(
            OpReturn
            OpFunctionEnd
)" + parts.functions,
                      0x10300);
}

// A function that takes and returns nothing.
inline std::string action(const std::string& name, const std::string& code) {
  return name + " = OpFunction %void None %action\n" + name + "_entry = OpLabel\n" + code +
         "\nOpReturn\nOpFunctionEnd\n";
}

}  // namespace downshift::test
