#pragma once

#include <vector>

#include "samples/runtime/bindings.h"
#include "samples/runtime/canvas.h"

namespace downshift::runtime {

struct GraphicsState {
  Shader vertex;
  Shader fragment;
  VkPrimitiveTopology topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
  std::vector<VkVertexInputBindingDescription> vertex_bindings;
  std::vector<VkVertexInputAttributeDescription> vertex_attributes;
  std::vector<VkDynamicState> dynamic_states;
  std::optional<Shader> task;
  std::optional<Shader> mesh;   // Takes the place of `vertex`.
  bool from_libraries = false;  // Links one library before rasterization and one after it.
};

// A pipeline that draws on a canvas, together with its resources. The caller records the draws.
class GraphicsPipeline {
 public:
  GraphicsPipeline(const Device& device, const Canvas& canvas, const GraphicsState& state,
                   const Resources& resources = {});

  void bind(VkCommandBuffer commands) const;

 private:
  Bindings bindings_;
  std::vector<Owned<VkPipeline>> libraries_;
  Owned<VkPipeline> pipeline_;
};

}  // namespace downshift::runtime
