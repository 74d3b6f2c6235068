#include "layer/pipelines/pipeline_editor.h"

#include "layer/core/hook.h"
#include "layer/pipelines/pipeline_info.h"
#include "layer/shaders/subgroup_requests.h"

namespace downshift::layer {

using passes::draw_parameters::find_inputs;
using plan::find_in_chain;

PipelineEditor::~PipelineEditor() {
  for (VkShaderModule module : temporary_modules_) {
    device_.next.vkDestroyShaderModule(device_.next.handle, module, nullptr);
  }
}

void PipelineEditor::lower(VkGraphicsPipelineCreateInfo& info) {
  draw_inputs_ = {};
  if (defines(info, VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                        VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT)) {
    lower_stages(info);
  }

  if (find_in_chain<VkGraphicsPipelineShaderGroupsCreateInfoNV>(info.pNext)) {
    auto& shader_groups = scratch_.edit<VkGraphicsPipelineShaderGroupsCreateInfoNV>(info.pNext);
    const auto groups = scratch_.copy(shader_groups.pGroups, shader_groups.groupCount);
    for (VkGraphicsShaderGroupCreateInfoNV& group : groups) {
      lower_stages(group);
    }
    shader_groups.pGroups = groups.data();
  }

  const VkPipelineVertexInputStateCreateInfo* own_input = info.pVertexInputState;
  draw_parts_.push_back(draw::add_attributes(device_, info, draw_inputs_, scratch_));
  has_changed_ |= info.pVertexInputState != own_input;
}

template <typename Info>
void PipelineEditor::lower_if_chained(const void*& chain) {
  if (find_in_chain<Info>(chain)) {
    lower(scratch_.edit<Info>(chain));
  }
}

void PipelineEditor::lower(VkPipelineCreateInfoKHR& info) {
  const void* chain = info.pNext;
  lower_if_chained<VkComputePipelineCreateInfo>(chain);
  lower_if_chained<VkGraphicsPipelineCreateInfo>(chain);
  lower_if_chained<VkRayTracingPipelineCreateInfoKHR>(chain);
  lower_if_chained<VkExecutionGraphPipelineCreateInfoAMDX>(chain);
  info.pNext = const_cast<void*>(chain);
}

void PipelineEditor::lower_stage(VkPipelineShaderStageCreateInfo& stage) {
  Words code;
  if (stage.module == VK_NULL_HANDLE) {
    code = lower_chained_code(stage);
    unscramble_identifier(stage);
  } else if (const KeptCode* kept = device_.kept_code.find(stage.module)) {
    code = kept->words();
    lower_kept_code(stage, *kept);
  } else if (const auto* inputs = device_.draw_inputs.find(stage.module)) {
    note_draw_inputs(stage, *inputs);
  }
  has_changed_ |= request_real_subgroups(device_, code, stage, scratch_);
  if (std::exchange(is_specialized_, false)) {
    stage.pSpecializationInfo = nullptr;
  }
}

void PipelineEditor::lower_kept_code(VkPipelineShaderStageCreateInfo& stage, const KeptCode& kept) {
  const Words words = kept.words();
  const auto variant = kept.lowered_for(stage_of(stage), device_.rewriter);
  const KeptCode::Replacement& replacement = *variant;
  VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO};
  set_code(info, replacement ? *replacement : words);
  if (replacement) {
    note_replacement(stage, *replacement);
  }

  // The slot comes first, so that nothing can throw once the module exists.
  VkShaderModule& module = temporary_modules_.emplace_back();
  const VkResult result =
      device_.next.vkCreateShaderModule(device_.next.handle, &info, nullptr, &module);
  if (result != VK_SUCCESS) {
    temporary_modules_.pop_back();
    throw Refusal(result, "shader " + base::shader_hash(words) +
                              ": the driver could not create its module (VkResult " +
                              std::to_string(result) + ")");
  }
  stage.module = module;
  has_changed_ = true;
}

Words PipelineEditor::lower_chained_code(VkPipelineShaderStageCreateInfo& stage) {
  const auto* code = find_in_chain<VkShaderModuleCreateInfo>(stage.pNext);
  if (!code) {
    return {};
  }
  if (auto replacement = replacement_for(device_, code->pCode, code->codeSize, stage)) {
    note_replacement(stage, *replacement);
    set_code(scratch_.edit<VkShaderModuleCreateInfo>(stage.pNext),
             scratch_.keep(std::move(*replacement)));
    has_changed_ = true;
  }
  return spirv_in(device_, code->pCode, code->codeSize).value_or(Words());
}

void PipelineEditor::note_replacement(const VkPipelineShaderStageCreateInfo& stage, Words words) {
  note_draw_inputs(stage, find_inputs(words));
  is_specialized_ = !needs_specialization(words);
}

void PipelineEditor::note_draw_inputs(const VkPipelineShaderStageCreateInfo& stage,
                                      const passes::draw_parameters::ModuleInputs& inputs) {
  if (stage.stage == VK_SHADER_STAGE_VERTEX_BIT) {
    draw_inputs_ = inputs_of(inputs, stage.pName);
  }
}

// See shader_modules.cpp.
void PipelineEditor::unscramble_identifier(VkPipelineShaderStageCreateInfo& stage) {
  using Identifier = VkPipelineShaderStageModuleIdentifierCreateInfoEXT;
  const auto* given = find_in_chain<Identifier>(stage.pNext);
  if (!given || given->identifierSize == 0 || !device_.plan.fingerprint) {
    return;
  }
  const std::span<uint8_t> bytes = scratch_.copy(given->pIdentifier, given->identifierSize);
  device_.plan.fingerprint->toggle(bytes);
  scratch_.edit<Identifier>(stage.pNext).pIdentifier = bytes.data();
  has_changed_ = true;
}

}  // namespace downshift::layer
