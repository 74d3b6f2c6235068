#pragma once

#include <gmock/gmock.h>

#include <bit>
#include <numeric>
#include <spirv/unified1/spirv.hpp11>

#include "tests/support/gpu.h"
#include "tests/support/subgroup_glsl.h"

namespace downshift::test {

inline GpuOptions with_quirks(const std::string& quirks, GpuOptions options = {}) {
  options.settings["quirks"] = quirks;
  return options;
}

// `source` reads words from `inp` or floats from `f`, and writes to `o` or `words` likewise.
inline Words quirk_kernel(const std::string& source,
                          runtime::SpirvVersion version = runtime::SpirvVersion::v1_5) {
  return runtime::compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, std::string(subgroup_glsl_header) + R"(
      #extension GL_EXT_spirv_intrinsics : enable
      layout(binding = 0) readonly buffer InWords { uint inp[]; };
      layout(binding = 0) readonly buffer InFloats { float f[]; };
      layout(binding = 1) buffer OutWords { uint words[]; };
      layout(binding = 1) buffer OutFloats { float o[]; };
      )" + source,
                               version);
}

// An input in which inp[i] is i, so that no compiler can fold what is made from it.
inline Words counting_words() {
  Words words(8192);
  std::iota(words.begin(), words.end(), 0);
  return words;
}

inline std::vector<float> run_on_floats(const Gpu& gpu, const Words& code,
                                        const std::vector<float>& input, size_t outputs,
                                        runtime::Workgroups workgroups = {}) {
  Words words(input.size());
  std::ranges::transform(input, words.begin(), std::bit_cast<uint32_t, float>);
  words = gpu.compute({code}, input.empty() ? counting_words() : words, outputs, workgroups);
  std::vector<float> results(outputs);
  std::ranges::transform(words, results.begin(), std::bit_cast<float, uint32_t>);
  return results;
}

// GLSL that gives the entry point a float-control mode for floats of this width.
inline std::string float_mode(spv::Capability capability, spv::ExecutionMode mode, uint32_t width) {
  return "spirv_execution_mode(capabilities = [" +
         std::to_string(static_cast<uint32_t>(capability)) + "], " +
         std::to_string(static_cast<uint32_t>(mode)) + ", " + std::to_string(width) + ");\n";
}

}  // namespace downshift::test
