#pragma once

#include <optional>
#include <vector>

#include "layer/core/scratch.h"
#include "layer/core/state.h"
#include "layer/draw/recording.h"

namespace downshift::layer::draw {

// The parts of a graphics pipeline that draw parameters depend on. A library may have either part
// alone, or neither.
struct PipelineParts {
  struct VertexInputPart {
    std::optional<std::vector<Slot>> slots;  // Absent if vertex input is dynamic state.
    bool has_dynamic_strides = false;
  };

  std::optional<Inputs> shaders;  // Before rasterization.
  std::optional<VertexInputPart> vertex_input;
  Program program;  // Once it has both.
};

// Adds the attributes that a pipeline needs. `inputs` are those of a vertex shader among its own
// stages. Returns what must be remembered about the pipeline, if anything. Throws Refusal.
std::optional<PipelineParts> add_attributes(const Device& device,
                                            VkGraphicsPipelineCreateInfo& info,
                                            const Inputs& inputs, Scratch& scratch);

// Takes note of the objects that one call has made. If that fails, they are all destroyed.
void remember(const Device& device, std::span<const std::optional<PipelineParts>> parts,
              VkPipeline* pipelines, const VkAllocationCallbacks* allocator);
void remember(const Device& device, std::span<const std::optional<Inputs>> inputs,
              VkShaderEXT* shaders, const VkAllocationCallbacks* allocator);

}  // namespace downshift::layer::draw
