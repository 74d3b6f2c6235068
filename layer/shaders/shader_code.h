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

// As in "shader 0123456789abcdef 'Blur'", to begin a message.
std::string title_of(const Device& device, Words original);

// Empty for the GLSL text of VK_NV_glsl_shader. Throws Refusal for a size that cannot be SPIR-V.
std::optional<Words> spirv_in(const Device& device, const void* code, size_t size);

// A stage, and what its pipeline adds.
struct PipelineStage {
  const VkPipelineShaderStageCreateInfo& info;
  bool allows_dispatch_base;
  const void* pipeline_chain;
};

passes::Stage stage_of(const PipelineStage& stage);
passes::Stage stage_of(const VkShaderCreateInfoEXT& info);

// Gives lowered code the memory that it asks for, and watches that for findings. Throws Refusal,
// also for a Failure.
DriverCode make_ready(const Device& device, Words original, passes::Outcome outcome);

// Every route lowers through this. `stage` is null if it is not known yet.
passes::Outcome lower_code(const Device& device, Words words, const passes::Stage* stage);

// NeedsStage also if the settings may select the module by a name that it does not have yet.
passes::Outcome lower_module(const Device& device, const std::optional<Words>& words);

// For code that arrives together with its stage. Throws Refusal.
template <typename StageInfo>
DriverCode lower_for_stage(const Device& device, const void* code, size_t size,
                           const StageInfo& info) {
  const std::optional<Words> words = spirv_in(device, code, size);
  if (!words) {
    return {};
  }
  // Trying without the stage first gives the words that vkCreateShaderModule would have made.
  passes::Outcome outcome = lower_code(device, *words, nullptr);
  if (std::holds_alternative<passes::NeedsStage>(outcome)) {
    const passes::Stage stage = stage_of(info);
    outcome = lower_code(device, *words, &stage);
  }
  return make_ready(device, *words, std::move(outcome));
}

// Points a VkShaderModuleCreateInfo or VkShaderCreateInfoEXT at other code.
template <typename Info>
void set_code(Info& info, Words words) {
  info.pCode = words.data();
  info.codeSize = words.size_bytes();
}

}  // namespace downshift::layer
