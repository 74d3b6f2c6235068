#pragma once

#include <memory>
#include <unordered_set>
#include <vector>

#include "layer/core/state.h"
#include "layer/draw/pipelines.h"
#include "layer/draw/recording.h"

// Delivers BaseVertex, BaseInstance and DrawIndex to lowered vertex shaders, as vertex attributes.
// docs/features.md has the whole scheme.
namespace downshift::layer::draw {

// The state of a device that has enabled the emulated feature.
struct Emulation {
  explicit Emulation(const Device& device);
  Emulation(const Emulation&) = delete;
  Emulation& operator=(const Emulation&) = delete;
  ~Emulation();

  const Device& device;
  const DeviceDispatch& next;
  const PFN_vkCmdBindVertexBuffers2 bind_vertex_buffers2;  // Under whichever name the device has.
  const VertexLimits limits;
  const std::vector<uint32_t> graphics_families;
  ParameterMemory memory;

  // Pipelines and shader objects that read the values, and all pipeline libraries.
  SharedMap<VkPipeline, const PipelineParts> pipelines;
  SharedMap<VkShaderEXT, const Inputs> shaders;

  // Command pools that can draw, and their command buffers.
  SharedMap<VkCommandPool, std::unordered_set<VkCommandBuffer>> pools;
  SharedMap<VkCommandBuffer, Recording> recordings;
};

// Whether the application asks for draw parameters that the plan emulates.
bool is_asked_for(const plan::Plan& plan, const VkDeviceCreateInfo& info);

// The device's emulation, for a shader that reads the values. Throws Refusal if there is none.
Emulation& require_emulation(const Device& device);

}  // namespace downshift::layer::draw
