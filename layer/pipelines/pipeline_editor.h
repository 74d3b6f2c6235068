#pragma once

#include <cstdint>
#include <vector>

#include "layer/core/scratch.h"
#include "layer/core/state.h"
#include "layer/draw/pipelines.h"
#include "layer/shaders/shader_code.h"

namespace downshift::layer {

// Lowers the stages of pipeline create-infos, given as shallow copies. What they then point at,
// temporary shader modules included, lives as long as the editor.
class PipelineEditor {
 public:
  explicit PipelineEditor(const Device& device) : device_(device) {}
  PipelineEditor(const PipelineEditor&) = delete;
  PipelineEditor& operator=(const PipelineEditor&) = delete;
  ~PipelineEditor();

  // All throw Refusal.
  void lower(VkComputePipelineCreateInfo& info);
  void lower(VkGraphicsPipelineCreateInfo& info);
  void lower(VkRayTracingPipelineCreateInfoKHR& info) { lower_stages(info); }
  void lower(VkRayTracingPipelineCreateInfoNV& info) { lower_stages(info); }
  void lower(VkExecutionGraphPipelineCreateInfoAMDX& info) { lower_stages(info); }
  // Chains any one of the above.
  void lower(VkPipelineCreateInfoKHR& info);

  // The application's own if nothing in it had to change.
  const VkPipelineCreateInfoKHR* lowered(const VkPipelineCreateInfoKHR& info) {
    VkPipelineCreateInfoKHR& copy = scratch_.keep(info);
    lower(copy);
    return has_changed_ ? &copy : &info;
  }

  bool has_changed() const { return has_changed_; }

  // For each graphics pipeline that was not refused, what its draws will need to know.
  std::span<const std::optional<draw::PipelineParts>> draw_parts() const { return draw_parts_; }

 private:
  template <typename Info>
  void lower_stages(Info& info) {
    if constexpr (requires { info.layout; }) {  // A shader group has that of its pipeline.
      layout_ = info.layout;
    }
    if (!info.pStages) {
      return;
    }
    if constexpr (!std::is_same_v<Info, VkGraphicsShaderGroupCreateInfoNV>) {
      pipeline_chain_ = info.pNext;
    }
    const auto stages = scratch_.copy(info.pStages, info.stageCount);
    for (VkPipelineShaderStageCreateInfo& stage : stages) {
      lower_stage(stage);
    }
    info.pStages = stages.data();
  }

  template <typename Info>
  void lower_if_chained(const void*& chain);

  void lower_stage(VkPipelineShaderStageCreateInfo& stage);
  // These two point the stage at the code that the driver must get, and return its needs.
  const passes::LayerNeeds& lower_kept_code(VkPipelineShaderStageCreateInfo& stage,
                                            const KeptCode& kept);
  const passes::LayerNeeds& lower_chained_code(VkPipelineShaderStageCreateInfo& stage);
  void unscramble_identifier(VkPipelineShaderStageCreateInfo& stage);
  void apply_needs(const passes::LayerNeeds& needs, VkPipelineShaderStageCreateInfo& stage);

  const Device& device_;
  Scratch scratch_;
  const void* pipeline_chain_ = nullptr;  // Of the pipeline being lowered.
  std::vector<VkShaderModule> temporary_modules_;
  bool has_changed_ = false;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;  // Of the pipeline being lowered.
  bool allows_dispatch_base_ = false;         // Of the compute pipeline being lowered.
  draw::Inputs draw_inputs_;                  // Of the vertex stage that was lowered last.
  std::vector<std::optional<draw::PipelineParts>> draw_parts_;
};

}  // namespace downshift::layer
