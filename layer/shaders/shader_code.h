#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "layer/core/state.h"
#include "passes/lower.h"

// What all routes into the driver share: from Vulkan's description of a shader to lowered words.
namespace downshift::layer {

using Words = std::span<const uint32_t>;

// Empty for the GLSL text of VK_NV_glsl_shader. Throws Refusal for a size that cannot be SPIR-V.
std::optional<Words> spirv_in(const Device& device, const void* code, size_t size);

// A stage, and what its pipeline adds.
struct PipelineStage {
  const VkPipelineShaderStageCreateInfo& info;
  bool allows_dispatch_base;
};

passes::Stage stage_of(const PipelineStage& stage);
passes::Stage stage_of(const VkShaderCreateInfoEXT& info);

// Gives lowered code the memory that it asks for. Throws Refusal, also for a Failure.
DriverCode make_ready(const Device& device, passes::Outcome outcome);

// For code that arrives together with its stage. Throws Refusal.
template <typename StageInfo>
DriverCode lower_for_stage(const Device& device, const void* code, size_t size,
                           const StageInfo& info) {
  const std::optional<Words> words = spirv_in(device, code, size);
  if (!words) {
    return {};
  }
  // Trying without the stage first gives the words that vkCreateShaderModule would have made.
  passes::Outcome outcome = device.rewriter.lower(*words);
  if (std::holds_alternative<passes::NeedsStage>(outcome)) {
    outcome = device.rewriter.lower(*words, stage_of(info));
  }
  return make_ready(device, std::move(outcome));
}

// Points a VkShaderModuleCreateInfo or VkShaderCreateInfoEXT at other code.
template <typename Info>
void set_code(Info& info, Words words) {
  info.pCode = words.data();
  info.codeSize = words.size_bytes();
}

}  // namespace downshift::layer
