#include "tests/layer/draw/program.h"

#include <ostream>

#include "tests/support/features.h"
#include "tests/support/text.h"

namespace downshift::test::draw {
namespace {

using runtime::check;
using runtime::count_of;

constexpr VkGraphicsPipelineLibraryFlagsEXT input_part =
    VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT;
constexpr VkGraphicsPipelineLibraryFlagsEXT shader_part =
    VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
constexpr VkGraphicsPipelineLibraryFlagsEXT fragment_parts =
    VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
    VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT;

runtime::Shader witness_for(const ProgramSpec& spec) {
  const std::string input = "layout(location = " + std::to_string(spec.location) +
                            ") in uint own;\nuint attribute_value() { return own; }";
  return {runtime::compile_glsl(VK_SHADER_STAGE_VERTEX_BIT, witness_glsl(spec.reads, input))};
}

std::vector<VkDynamicState> dynamic_states_of(const ProgramSpec& spec) {
  std::vector<VkDynamicState> states;
  if (spec.has_dynamic_input) {
    states.push_back(VK_DYNAMIC_STATE_VERTEX_INPUT_EXT);
  }
  if (spec.has_dynamic_strides) {
    states.push_back(VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE);
  }
  return states;
}

}  // namespace

GpuOptions emulating(GpuOptions options) {
  if (driver_features().contains(Feature::draw_parameters)) {
    options.force_lower.insert(Feature::draw_parameters);
  }
  return options;
}

std::ostream& operator<<(std::ostream& out, const Sighting& seen) {
  return out << "{tag " << seen.tag << ", vertex " << seen.vertex << ", instance " << seen.instance
             << ", bases " << static_cast<int32_t>(seen.base_vertex) << " " << seen.base_instance
             << ", draw " << seen.draw << ", attribute " << seen.attribute << "}";
}

std::string witness_glsl(Reads reads, const std::string& input) {
  return substitute(R"(#version 460
layout(push_constant) uniform Constants { uint words[32]; } constants;
layout(binding = 0) buffer Log { uint count; uint sightings[][7]; } log;
${input}
uint draw_index() { return ${index}; }

void main() {
  uint tag = constants.words[0] + constants.words[31];
  log.sightings[atomicAdd(log.count, 1)] =
      uint[](tag, gl_VertexIndex, gl_InstanceIndex, ${bases}, draw_index(), attribute_value());
  gl_Position = vec4(0);
  gl_PointSize = 1;
})",
                    {{"input", input},
                     {"bases", reads.bases ? "gl_BaseVertex, gl_BaseInstance" : "0, 0"},
                     {"index", reads.index ? "gl_DrawID" : "0"}});
}

Program::Program(const runtime::Device& device, const runtime::Bindings& bindings,
                 const ProgramSpec& spec, std::optional<runtime::Shader> shader)
    : device_(&device),
      bindings_(&bindings),
      spec_(spec),
      shader_(shader ? std::move(*shader) : witness_for(spec)) {
  const auto library = [&](VkGraphicsPipelineLibraryFlagsEXT parts,
                           const std::vector<VkPipeline>& linked = {}) {
    return add_pipeline(parts, VK_PIPELINE_CREATE_LIBRARY_BIT_KHR, linked);
  };
  switch (spec.build) {
    case Build::whole:
    case Build::inline_code:
      add_pipeline(input_part | shader_part | fragment_parts, 0, {});
      break;
    case Build::vertex_input_library:
      add_pipeline(shader_part | fragment_parts, 0, {library(input_part)});
      break;
    case Build::shader_library:
      add_pipeline(input_part, 0, {library(shader_part | fragment_parts)});
      break;
    case Build::two_libraries:
      add_pipeline(0, 0, {library(shader_part | fragment_parts), library(input_part)});
      break;
    case Build::nested_libraries:
      add_pipeline(0, 0, {library(shader_part, {library(input_part)}), library(fragment_parts)});
      break;
    case Build::shader_object:
    case Build::shader_binary:
      spec_.has_dynamic_input = spec_.has_dynamic_strides = true;
      create_object();
  }
}

VkPipeline Program::add_pipeline(VkGraphicsPipelineLibraryFlagsEXT parts,
                                 VkPipelineCreateFlags flags,
                                 const std::vector<VkPipeline>& libraries) {
  const runtime::ShaderStage module(*device_, shader_, VK_SHADER_STAGE_VERTEX_BIT);
  VkPipelineShaderStageCreateInfo stage = module.info();
  const VkShaderModuleCreateInfo code{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = std::span(shader_.code).size_bytes(),
                                      .pCode = shader_.code.data()};
  if (spec_.build == Build::inline_code) {
    stage.module = VK_NULL_HANDLE;
    stage.pNext = &code;
  }

  std::vector<VkVertexInputBindingDescription> buffers = {{spec_.binding, spec_.stride}};
  std::vector<VkVertexInputAttributeDescription> attributes = {
      {spec_.location, spec_.binding, VK_FORMAT_R32_UINT}};
  const uint32_t locations = device_->abilities().properties.limits.maxVertexInputAttributes;
  for (uint32_t i = 1; spec_.describes_all_locations && i < locations; ++i) {
    buffers.push_back({(spec_.binding + i) % locations, spec_.stride});
    attributes.push_back(
        {(spec_.location + i) % locations, buffers.back().binding, VK_FORMAT_R32_UINT});
  }
  const VkPipelineVertexInputStateCreateInfo input{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      .vertexBindingDescriptionCount = count_of(buffers),
      .pVertexBindingDescriptions = buffers.data(),
      .vertexAttributeDescriptionCount = count_of(attributes),
      .pVertexAttributeDescriptions = attributes.data()};
  const VkPipelineInputAssemblyStateCreateInfo points{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO};
  const VkPipelineRasterizationStateCreateInfo discard{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
      .rasterizerDiscardEnable = VK_TRUE,
      .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo multisample{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const VkPipelineDepthStencilStateCreateInfo depth{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO};
  const bool has_input = (parts & input_part) != 0;
  const std::vector states = has_input ? dynamic_states_of(spec_) : std::vector<VkDynamicState>();
  const VkPipelineDynamicStateCreateInfo dynamic{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
      .dynamicStateCount = count_of(states),
      .pDynamicStates = states.data()};

  const VkPipelineLibraryCreateInfoKHR linked{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
      .libraryCount = count_of(libraries),
      .pLibraries = libraries.data()};
  const VkGraphicsPipelineLibraryCreateInfoEXT own_parts{
      VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, &linked, parts};
  VkPipelineRenderingCreateInfo rendering{.sType =
                                              VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO};
  if (flags != 0 || !libraries.empty()) {
    rendering.pNext = parts == 0 ? static_cast<const void*>(&linked) : &own_parts;
  }
  const VkGraphicsPipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .pNext = &rendering,
      .flags = flags,
      .stageCount = (parts & shader_part) != 0 ? 1U : 0U,
      .pStages = &stage,
      .pVertexInputState = has_input && !spec_.has_dynamic_input ? &input : nullptr,
      .pInputAssemblyState = &points,
      .pRasterizationState = &discard,
      .pMultisampleState = &multisample,
      .pDepthStencilState = &depth,
      .pDynamicState = &dynamic,
      .layout = bindings_->layout()};
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vkCreateGraphicsPipelines(device_->handle(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
        "create a graphics pipeline");
  pipelines_.push_back(runtime::own(device_->handle(), pipeline, vkDestroyPipeline));
  return pipeline;
}

void Program::create_object() {
  VkDescriptorSetLayout set_layout = bindings_->set_layout();
  const VkPushConstantRange constants{VK_SHADER_STAGE_ALL, 0, sizeof(PushConstants)};
  const auto create = [&](VkShaderCodeTypeEXT type, std::span<const std::byte> code) {
    const VkShaderCreateInfoEXT info{.sType = VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                     .stage = VK_SHADER_STAGE_VERTEX_BIT,
                                     .codeType = type,
                                     .codeSize = code.size(),
                                     .pCode = code.data(),
                                     .pName = "main",
                                     .setLayoutCount = 1,
                                     .pSetLayouts = &set_layout,
                                     .pushConstantRangeCount = 1,
                                     .pPushConstantRanges = &constants};
    VkShaderEXT object = VK_NULL_HANDLE;
    check(
        DEVICE_COMMAND(*device_, vkCreateShadersEXT)(device_->handle(), 1, &info, nullptr, &object),
        "create a shader object");
    object_ = runtime::own(device_->handle(), object, DEVICE_COMMAND(*device_, vkDestroyShaderEXT));
  };
  create(VK_SHADER_CODE_TYPE_SPIRV_EXT, std::as_bytes(std::span(shader_.code)));
  if (spec_.build == Build::shader_binary) {
    const auto get_binary = DEVICE_COMMAND(*device_, vkGetShaderBinaryDataEXT);
    size_t size = 0;
    check(get_binary(device_->handle(), object_.get(), &size, nullptr), "size a shader binary");
    runtime::Bytes binary(size);
    check(get_binary(device_->handle(), object_.get(), &size, binary.data()),
          "get a shader binary");
    object_.reset();
    create(VK_SHADER_CODE_TYPE_BINARY_EXT, binary);
  }
}

void Program::bind(VkCommandBuffer commands) const {
  if (!object_) {
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipelines_.back().get());
    return;
  }
  constexpr std::array stages = {VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
                                 VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT,
                                 VK_SHADER_STAGE_GEOMETRY_BIT,
                                 VK_SHADER_STAGE_TASK_BIT_EXT,
                                 VK_SHADER_STAGE_MESH_BIT_EXT,
                                 VK_SHADER_STAGE_FRAGMENT_BIT,
                                 VK_SHADER_STAGE_VERTEX_BIT};
  std::array<VkShaderEXT, stages.size()> objects{};
  objects.back() = object_.get();
  DEVICE_COMMAND(*device_, vkCmdBindShadersEXT)(commands, count_of(stages), stages.data(),
                                                objects.data());
  const VkViewport viewport{.width = 1, .height = 1};
  const VkRect2D scissor{};
  vkCmdSetViewportWithCount(commands, 1, &viewport);
  vkCmdSetScissorWithCount(commands, 1, &scissor);
  vkCmdSetRasterizerDiscardEnable(commands, VK_TRUE);
  vkCmdSetPrimitiveTopology(commands, VK_PRIMITIVE_TOPOLOGY_POINT_LIST);
  vkCmdSetPrimitiveRestartEnable(commands, VK_FALSE);
}

}  // namespace downshift::test::draw
