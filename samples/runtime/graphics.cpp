#include "samples/runtime/graphics.h"

#include <array>
#include <list>

namespace downshift::runtime {
namespace {

Owned<VkPipeline> create_pipeline(const Device& device, const VkGraphicsPipelineCreateInfo& info) {
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vkCreateGraphicsPipelines(device.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
        "create a graphics pipeline");
  return own(device.handle(), pipeline, vkDestroyPipeline);
}

Owned<VkPipeline> create_library(const Device& device, VkGraphicsPipelineCreateInfo info,
                                 std::span<const VkPipelineShaderStageCreateInfo> stages,
                                 VkGraphicsPipelineLibraryFlagsEXT parts) {
  const VkGraphicsPipelineLibraryCreateInfoEXT library{
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, .flags = parts};
  info.pNext = &library;
  info.flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
  info.stageCount = count_of(stages);
  info.pStages = stages.data();
  return create_pipeline(device, info);
}

}  // namespace

GraphicsPipeline::GraphicsPipeline(const Device& device, const Canvas& canvas,
                                   const GraphicsState& state, const Resources& resources)
    : bindings_(device, resources) {
  std::list<ShaderStage> modules;
  std::vector<VkPipelineShaderStageCreateInfo> stages;
  const auto add_stage = [&](const Shader& shader, VkShaderStageFlagBits stage) {
    stages.push_back(modules.emplace_back(device, shader, stage).info());
  };
  if (state.task) {
    add_stage(*state.task, VK_SHADER_STAGE_TASK_BIT_EXT);
  }
  if (state.mesh) {
    add_stage(*state.mesh, VK_SHADER_STAGE_MESH_BIT_EXT);
  } else {
    add_stage(state.vertex, VK_SHADER_STAGE_VERTEX_BIT);
  }
  add_stage(state.fragment, VK_SHADER_STAGE_FRAGMENT_BIT);

  const VkPipelineVertexInputStateCreateInfo input{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      .vertexBindingDescriptionCount = count_of(state.vertex_bindings),
      .pVertexBindingDescriptions = state.vertex_bindings.data(),
      .vertexAttributeDescriptionCount = count_of(state.vertex_attributes),
      .pVertexAttributeDescriptions = state.vertex_attributes.data()};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = state.topology};
  const VkViewport viewport{.width = static_cast<float>(canvas.extent().width),
                            .height = static_cast<float>(canvas.extent().height),
                            .maxDepth = 1};
  const VkRect2D scissor{.extent = canvas.extent()};
  const VkPipelineViewportStateCreateInfo viewports{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
      .viewportCount = 1,
      .pViewports = &viewport,
      .scissorCount = 1,
      .pScissors = &scissor};
  const VkPipelineRasterizationStateCreateInfo rasterization{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo multisample{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const VkPipelineColorBlendAttachmentState overwrite{
      .colorWriteMask = VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT |
                        VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT};
  const VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = 1,
      .pAttachments = &overwrite};
  const VkPipelineDynamicStateCreateInfo dynamic{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
      .dynamicStateCount = count_of(state.dynamic_states),
      .pDynamicStates = state.dynamic_states.data()};

  const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          .stageCount = count_of(stages),
                                          .pStages = stages.data(),
                                          .pVertexInputState = &input,
                                          .pInputAssemblyState = &assembly,
                                          .pViewportState = &viewports,
                                          .pRasterizationState = &rasterization,
                                          .pMultisampleState = &multisample,
                                          .pColorBlendState = &blend,
                                          .pDynamicState = &dynamic,
                                          .layout = bindings_.layout(),
                                          .renderPass = canvas.render_pass()};
  if (!state.from_libraries) {
    pipeline_ = create_pipeline(device, info);
    return;
  }

  libraries_.push_back(
      create_library(device, info, std::span(stages).first(stages.size() - 1),
                     VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT |
                         VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT));
  libraries_.push_back(
      create_library(device, info, std::span(stages).last(1),
                     VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
                         VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT));
  const std::array handles = {libraries_[0].get(), libraries_[1].get()};
  const VkPipelineLibraryCreateInfoKHR link{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
      .libraryCount = count_of(handles),
      .pLibraries = handles.data()};
  pipeline_ = create_pipeline(device, {.sType = info.sType, .pNext = &link, .layout = info.layout});
}

void GraphicsPipeline::bind(VkCommandBuffer commands) const {
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_.get());
  bindings_.bind(commands, VK_PIPELINE_BIND_POINT_GRAPHICS);
}

}  // namespace downshift::runtime
