#pragma once

#include <numeric>
#include <string>

#include "tests/support/gpu.h"

namespace downshift::test {

// A compute shader that reads `inp`, writes `o`, and knows its invocation as `i`.
inline Words workgroup_shader(uint32_t invocations, const std::string& declarations,
                              const std::string& body, const std::string& preamble = "",
                              runtime::DebugInfo debug_info = runtime::DebugInfo::none) {
  return runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT,
                               "#version 460\n" + preamble + R"(
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    layout(binding = 0) readonly buffer I { uint inp[]; };
    layout(binding = 1) buffer O { uint o[]; };
    layout(local_size_x = )" + std::to_string(invocations) +
                                   ") in;\n" + declarations +
                                   "\nvoid main() {\n  const uint i = gl_LocalInvocationIndex;\n" +
                                   body + "\n}",
                               runtime::SpirvVersion::v1_5, debug_info);
}

// Each workgroup fills its memory with its own number, and counts the words that still hold it.
inline Words isolation_shader(uint32_t invocations, uint32_t words) {
  return workgroup_shader(invocations,
                          "const uint N = " + std::to_string(words) + "; shared uint t[N];", R"(
    const uint mark = gl_WorkGroupID.x << 16;
    for (uint k = i; k < N; k += gl_WorkGroupSize.x) t[k] = mark + k;
    barrier();
    uint intact = 0;
    for (uint k = i; k < N; k += gl_WorkGroupSize.x) intact += uint(t[N - 1 - k] == mark + N - 1 - k);
    atomicAdd(o[gl_WorkGroupID.x], intact);)");
}

inline GpuOptions presenting(uint32_t bytes) {
  return {.settings = {{"workgroup_memory", std::to_string(bytes)}}};
}

template <typename Formula>
Words tabulate(uint32_t count, const Formula& formula) {
  Words words(count);
  std::iota(words.begin(), words.end(), 0);
  std::ranges::transform(words, words.begin(), formula);
  return words;
}

}  // namespace downshift::test
