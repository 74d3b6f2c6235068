#include "samples/runtime/shader.h"

#include <utility>

namespace downshift::runtime {

VkPipelineShaderStageCreateFlags full_subgroups(const Device& device) {
  constexpr VkPipelineShaderStageCreateFlags flag =
      VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  return device.abilities().features13.computeFullSubgroups == VK_TRUE ? flag : 0;
}

ShaderStage::ShaderStage(const Device& device, const Shader& shader, VkShaderStageFlagBits stage) {
  code_ = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
           .codeSize = std::span(shader.code).size_bytes(),
           .pCode = shader.code.data()};
  if (!shader.is_chained) {
    module_ = create(device.handle(), code_, vkCreateShaderModule, vkDestroyShaderModule,
                     "create a shader module");
  }

  for (const auto& [id, value] : shader.specialization) {
    entries_.push_back({id, count_of(constants_), value.size()});
    constants_.insert(constants_.end(), value.begin(), value.end());
  }
  specialization_ = {count_of(entries_), entries_.data(), constants_.size(), constants_.data()};
  required_size_ = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = shader.required_subgroup_size.value_or(0)};
  info_ = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
           .pNext = shader.required_subgroup_size ? &required_size_ : nullptr,
           .flags = shader.flags,
           .stage = stage,
           .module = module_.get(),
           .pName = shader.entry_point.c_str(),
           .pSpecializationInfo = entries_.empty() ? nullptr : &specialization_};
  if (shader.is_chained) {
    code_.pNext = std::exchange(info_.pNext, &code_);
  }
}

}  // namespace downshift::runtime
