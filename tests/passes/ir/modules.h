#pragma once

#include <gmock/gmock.h>

#include <memory>
#include <string>

#include "passes/ir/binary/binary.h"
#include "passes/ir/binary/tools.h"
#include "samples/runtime/glsl.h"

namespace downshift::test {

// A compute shader with the buffers `inp` and `o`, the push constant `n`, and `id` for its index.
inline std::vector<uint32_t> small_shader(const std::string& code) {
  return runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 460
    #extension GL_KHR_shader_subgroup_arithmetic : require
    #extension GL_KHR_shader_subgroup_vote : require
    layout(local_size_x = 16) in;
    layout(binding = 0) readonly buffer Input { uint inp[]; };
    layout(binding = 1) buffer Output { uint o[]; };
    layout(push_constant) uniform Constants { uint n; };
    #define id gl_LocalInvocationIndex
    )" + code);
}

inline std::vector<ir::Instruction*> find_all(ir::Module& module, spv::Op opcode) {
  std::vector<ir::Instruction*> found;
  for_each_instruction(module, [&](ir::Instruction& instruction) {
    if (instruction.is(opcode)) {
      found.push_back(&instruction);
    }
  });
  return found;
}

inline std::vector<uint32_t> write_valid(const ir::Module& module) {
  std::vector<uint32_t> words = ir::write(module);
  EXPECT_EQ(ir::find_invalidity(words), std::nullopt) << ir::disassemble(words);
  return words;
}

}  // namespace downshift::test
