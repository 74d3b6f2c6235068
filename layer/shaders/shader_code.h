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

// The flags with which each kind of create-info asks for its subgroups.
struct SubgroupFlags {
  VkFlags allow_varying;
  VkFlags require_full;
};

constexpr SubgroupFlags subgroup_flags_for(const VkPipelineShaderStageCreateInfo& /*info*/) {
  return {VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT,
          VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT};
}

constexpr SubgroupFlags subgroup_flags_for(const VkShaderCreateInfoEXT& /*info*/) {
  return {VK_SHADER_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT_EXT,
          VK_SHADER_CREATE_REQUIRE_FULL_SUBGROUPS_BIT_EXT};
}

passes::Stage stage_of(const VkPipelineShaderStageCreateInfo& info);
passes::Stage stage_of(const VkShaderCreateInfoEXT& info);

// The words that the driver must get instead, if any. Throws Refusal for a Failure.
std::optional<std::vector<uint32_t>> replacement_from(passes::Outcome outcome);

// The same for code that arrives together with its stage.
template <typename StageInfo>
std::optional<std::vector<uint32_t>> replacement_for(const Device& device, const void* code,
                                                     size_t size, const StageInfo& info) {
  const std::optional<Words> words = spirv_in(device, code, size);
  if (!words) {
    return std::nullopt;
  }
  // Trying without the stage first gives the words that vkCreateShaderModule would have made.
  passes::Outcome outcome = device.rewriter.lower(*words);
  if (std::holds_alternative<passes::NeedsStage>(outcome)) {
    outcome = device.rewriter.lower(*words, stage_of(info));
  }
  return replacement_from(std::move(outcome));
}

// Lowering may have given all specialization constants their values. The driver is then spared the
// application's entries, since one without 8- and 16-bit types may crash on those sizes.
bool needs_specialization(Words lowered);

// Points a VkShaderModuleCreateInfo or VkShaderCreateInfoEXT at other code.
template <typename Info>
void set_code(Info& info, Words words) {
  info.pCode = words.data();
  info.codeSize = words.size_bytes();
}

}  // namespace downshift::layer
