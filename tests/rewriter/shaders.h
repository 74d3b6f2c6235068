#pragma once

#include <string>

#include "base/hash.h"
#include "tests/support/gpu.h"

namespace downshift::test {

// Four invocations, each of which stores an expression of its index `i`.
inline Words shader_storing(const std::string& expression) {
  return runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, R"(#version 450
      #extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
      #extension GL_KHR_shader_subgroup_clustered : require
      #extension GL_KHR_shader_subgroup_rotate : require
      layout(local_size_x = 4) in;
      layout(binding = 1) buffer Out { uint outputs[]; };
      void main() {
        uint i = gl_LocalInvocationIndex;
        outputs[i] = )" + expression + "; }");
}

inline Words result_of(const Gpu& gpu, const Words& code) {
  return gpu.compute({code}, {}, 4);
}

}  // namespace downshift::test
