#include "layer/draw/pipelines.h"

#include <algorithm>

#include "layer/draw/hook.h"
#include "layer/pipelines/pipeline_info.h"

namespace downshift::layer::draw {
namespace {

using plan::find_in_chain;

bool is_dynamic(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state) {
  const VkPipelineDynamicStateCreateInfo* dynamic = info.pDynamicState;
  return dynamic != nullptr &&
         std::ranges::count(std::span(dynamic->pDynamicStates, dynamic->dynamicStateCount),
                            state) != 0;
}

// A binding that the application described but did not use may have had a divisor.
void drop_divisors(const void*& chain, const std::vector<Slot>& slots, Scratch& scratch) {
  using Divisors = VkPipelineVertexInputDivisorStateCreateInfo;
  const auto* given = find_in_chain<Divisors>(chain);
  if (!given) {
    return;
  }
  auto& kept =
      scratch.keep(std::vector(given->pVertexBindingDivisors,
                               given->pVertexBindingDivisors + given->vertexBindingDivisorCount));
  std::erase_if(kept, [&](const VkVertexInputBindingDivisorDescription& divisor) {
    return std::ranges::count(slots, divisor.binding, &Slot::binding) != 0;
  });
  if (kept.empty()) {
    scratch.unlink(chain, given->sType);
    return;
  }
  auto& edited = scratch.edit<Divisors>(chain);
  edited.vertexBindingDivisorCount = static_cast<uint32_t>(kept.size());
  edited.pVertexBindingDivisors = kept.data();
}

// Without `inputs`, this is a library whose shader is yet to come, and room is made just in case.
std::vector<Slot> edit_vertex_input(VkGraphicsPipelineCreateInfo& info,
                                    const std::optional<Inputs>& inputs, VertexLimits limits,
                                    Scratch& scratch) {
  if ((inputs && inputs->empty()) || !info.pVertexInputState) {
    return {};
  }
  auto& state = scratch.keep(*info.pVertexInputState);
  const std::span bindings(state.pVertexBindingDescriptions, state.vertexBindingDescriptionCount);
  const std::span attributes(state.pVertexAttributeDescriptions,
                             state.vertexAttributeDescriptionCount);
  auto& input = scratch.keep(StaticVertexInput{{bindings.begin(), bindings.end()},
                                               {attributes.begin(), attributes.end()}});
  std::vector<Slot> slots = input.add(inputs ? *inputs : input.likely_inputs(limits), limits);

  state.vertexBindingDescriptionCount = static_cast<uint32_t>(input.bindings.size());
  state.pVertexBindingDescriptions = input.bindings.data();
  state.vertexAttributeDescriptionCount = static_cast<uint32_t>(input.attributes.size());
  state.pVertexAttributeDescriptions = input.attributes.data();
  drop_divisors(state.pNext, slots, scratch);
  info.pVertexInputState = &state;
  return slots;
}

PipelineParts linked_parts(const Emulation& emulation, const VkGraphicsPipelineCreateInfo& info) {
  PipelineParts parts;
  for (VkPipeline library : libraries_of(info)) {
    if (const PipelineParts* linked = emulation.pipelines.find(library)) {
      parts.shaders = linked->shaders ? linked->shaders : parts.shaders;
      parts.vertex_input = linked->vertex_input ? linked->vertex_input : parts.vertex_input;
    }
  }
  return parts;
}

void destroy_pipeline(Device& device, PFN_vkDestroyPipeline next, VkDevice handle,
                      VkPipeline pipeline, const VkAllocationCallbacks* allocator) {
  device.draws->pipelines.take(pipeline);
  next(handle, pipeline, allocator);
}

void destroy_shader(Device& device, PFN_vkDestroyShaderEXT next, VkDevice handle,
                    VkShaderEXT shader, const VkAllocationCallbacks* allocator) {
  device.draws->shaders.take(shader);
  next(handle, shader, allocator);
}

template <auto map, auto destroy, typename Note, typename Handle>
void remember_all(const Device& device, std::span<const std::optional<Note>> notes, Handle* handles,
                  const VkAllocationCallbacks* allocator) {
  UndoOnThrow undo([&] {
    for (Handle& handle : std::span(handles, notes.size())) {
      (*device.draws.*map).take(handle);
      (device.next.*destroy)(device.next.handle, std::exchange(handle, Handle{}), allocator);
    }
  });
  for (size_t i = 0; i < notes.size(); ++i) {
    if (notes[i] && handles[i]) {
      (*device.draws.*map).insert(handles[i], std::make_unique<Note>(*notes[i]));
    }
  }
}

}  // namespace

std::optional<PipelineParts> add_attributes(const Device& device,
                                            VkGraphicsPipelineCreateInfo& info,
                                            const Inputs& inputs, Scratch& scratch) {
  if (!device.draws && inputs.empty()) {
    return std::nullopt;
  }
  const Emulation& emulation = require_emulation(device);
  PipelineParts parts = linked_parts(emulation, info);
  if (defines(info, VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT)) {
    parts.shaders = inputs;
  }
  if (defines(info, VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT)) {
    parts.vertex_input = {.has_dynamic_strides =
                              is_dynamic(info, VK_DYNAMIC_STATE_VERTEX_INPUT_BINDING_STRIDE)};
    if (!is_dynamic(info, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT)) {
      parts.vertex_input->slots = edit_vertex_input(info, parts.shaders, emulation.limits, scratch);
    }
  }

  if (!parts.shaders || parts.shaders->empty() || !parts.vertex_input) {
    return is_library(info) ? std::optional(parts) : std::nullopt;
  }
  const auto& [slots, has_dynamic_strides] = *parts.vertex_input;
  parts.program = {*parts.shaders,
                   slots ? std::optional(route_for(*parts.shaders, *slots)) : std::nullopt,
                   has_dynamic_strides};
  return parts;
}

void remember(const Device& device, std::span<const std::optional<PipelineParts>> parts,
              VkPipeline* pipelines, const VkAllocationCallbacks* allocator) {
  remember_all<&Emulation::pipelines, &DeviceDispatch::vkDestroyPipeline>(device, parts, pipelines,
                                                                          allocator);
}

void remember(const Device& device, std::span<const std::optional<Inputs>> inputs,
              VkShaderEXT* shaders, const VkAllocationCallbacks* allocator) {
  remember_all<&Emulation::shaders, &DeviceDispatch::vkDestroyShaderEXT>(device, inputs, shaders,
                                                                         allocator);
}

std::span<const Hook> program_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkDestroyPipeline, destroy_pipeline, is_emulating),
      DOWNSHIFT_HOOK(vkDestroyShaderEXT, destroy_shader, is_emulating),
  };
  return hooks;
}

}  // namespace downshift::layer::draw
