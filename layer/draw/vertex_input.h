#pragma once

#include <vulkan/vulkan.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "passes/draw_parameters/inputs.h"

// Makes room for the shader's two inputs in an application's vertex input state.
namespace downshift::layer::draw {

using passes::draw_parameters::Inputs;

// The driver's limits, which may be higher than the presented ones.
struct VertexLimits {
  uint32_t attributes;
  uint32_t bindings;
};

// An attribute that the layer has added, with a binding to itself. The binding's stride is zero, so
// every vertex of a draw reads the two words at its start.
struct Slot {
  uint32_t location;
  uint32_t binding;
};

// Vertex input state, with the structs of either a pipeline or vkCmdSetVertexInputEXT.
template <typename Binding, typename Attribute>
struct VertexInput {
  std::vector<Binding> bindings;
  std::vector<Attribute> attributes;

  // Takes over the locations that `inputs` names. Leaves out those for which no binding is free.
  std::vector<Slot> add(const Inputs& inputs, VertexLimits limits);

  // The locations that a shader would choose if it read exactly these attributes.
  Inputs likely_inputs(VertexLimits limits) const;
};

using StaticVertexInput =
    VertexInput<VkVertexInputBindingDescription, VkVertexInputAttributeDescription>;
using DynamicVertexInput =
    VertexInput<VkVertexInputBindingDescription2EXT, VkVertexInputAttributeDescription2EXT>;

// The bindings through which a shader gets its inputs.
struct Route {
  std::optional<uint32_t> bases;
  std::optional<uint32_t> index;

  bool operator==(const Route&) const = default;
};

// Throws Refusal if an input has no slot.
Route route_for(const Inputs& inputs, const std::vector<Slot>& slots);

}  // namespace downshift::layer::draw
