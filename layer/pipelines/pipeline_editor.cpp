#include "layer/pipelines/pipeline_editor.h"

#include "layer/core/hook.h"
#include "layer/formatless/layouts.h"
#include "layer/pipelines/pipeline_info.h"
#include "layer/shaders/subgroup_requests.h"

namespace downshift::layer {

using plan::find_in_chain;

PipelineEditor::~PipelineEditor() {
  for (VkShaderModule module : temporary_modules_) {
    device_.next.vkDestroyShaderModule(device_.next.handle, module, nullptr);
  }
}

void PipelineEditor::lower(VkComputePipelineCreateInfo& info) {
  allows_dispatch_base_ = has_flag(info, VK_PIPELINE_CREATE_2_DISPATCH_BASE_BIT);
  layout_ = info.layout;
  pipeline_chain_ = info.pNext;
  lower_stage(info.stage);
}

void PipelineEditor::lower(VkGraphicsPipelineCreateInfo& info) {
  draw_inputs_ = {};
  if (has_stages(info)) {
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
  if (stage.module == VK_NULL_HANDLE) {
    apply_needs(lower_chained_code(stage), stage);
    unscramble_identifier(stage);
  } else if (const KeptCode* kept = device_.kept_code.find(stage.module)) {
    apply_needs(lower_kept_code(stage, *kept), stage);
  } else if (const passes::LayerNeeds* needs = device_.module_needs.find(stage.module)) {
    apply_needs(*needs, stage);
  } else {
    apply_needs({}, stage);
  }
}

void PipelineEditor::apply_needs(const passes::LayerNeeds& needs,
                                 VkPipelineShaderStageCreateInfo& stage) {
  formatless::require_tables(device_, needs, layout_);
  if (stage.stage == VK_SHADER_STAGE_VERTEX_BIT && !needs.draw_inputs.empty()) {
    draw_inputs_ = inputs_of(needs.draw_inputs, stage.pName);
  }
  has_changed_ |=
      set_subgroup_request(stage, real_subgroup_request(device_, stage, needs), scratch_);
  if (!needs.takes_specialization && stage.pSpecializationInfo) {
    stage.pSpecializationInfo = nullptr;
    has_changed_ = true;
  }
}

const passes::LayerNeeds& PipelineEditor::lower_kept_code(VkPipelineShaderStageCreateInfo& stage,
                                                          const KeptCode& kept) {
  const Words words = kept.words();
  const DriverCode& code = *scratch_.keep(
      kept.lowered_for(stage_of({stage, allows_dispatch_base_, pipeline_chain_}), device_));
  VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO};
  set_code(info, code.replacement ? *code.replacement : words);

  // The slot comes first, so that nothing can throw once the module exists.
  VkShaderModule& module = temporary_modules_.emplace_back();
  const VkResult result =
      device_.next.vkCreateShaderModule(device_.next.handle, &info, nullptr, &module);
  if (result != VK_SUCCESS) {
    temporary_modules_.pop_back();
    throw Refusal(result,
                  title_of(device_, words) + ": the driver could not create its module (VkResult " +
                      std::to_string(result) + "). `dump_dir` saves the code that it was given");
  }
  stage.module = module;
  has_changed_ = true;
  return code.needs;
}

const passes::LayerNeeds& PipelineEditor::lower_chained_code(
    VkPipelineShaderStageCreateInfo& stage) {
  const auto* given = find_in_chain<VkShaderModuleCreateInfo>(stage.pNext);
  const DriverCode& code = scratch_.keep(
      given ? lower_for_stage(device_, given->pCode, given->codeSize,
                              PipelineStage{stage, allows_dispatch_base_, pipeline_chain_})
            : DriverCode{});
  if (code.replacement) {
    set_code(scratch_.edit<VkShaderModuleCreateInfo>(stage.pNext), *code.replacement);
    has_changed_ = true;
  }
  return code.needs;
}

// See shader_modules.cpp.
void PipelineEditor::unscramble_identifier(VkPipelineShaderStageCreateInfo& stage) {
  using Identifier = VkPipelineShaderStageModuleIdentifierCreateInfoEXT;
  const auto* given = find_in_chain<Identifier>(stage.pNext);
  if (!given || given->identifierSize == 0 || !device_.fingerprint) {
    return;
  }
  const std::span<uint8_t> bytes = scratch_.copy(given->pIdentifier, given->identifierSize);
  device_.fingerprint->toggle(bytes);
  scratch_.edit<Identifier>(stage.pNext).pIdentifier = bytes.data();
  has_changed_ = true;
}

}  // namespace downshift::layer
