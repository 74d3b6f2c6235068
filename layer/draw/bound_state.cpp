// Tracks the bound vertex shader, and the vertex input state that draw parameters borrow from.

#include "layer/draw/hook.h"

namespace downshift::layer::draw {
namespace {

void bind_pipeline(Recording& recording, PFN_vkCmdBindPipeline next, VkPipelineBindPoint point,
                   VkPipeline pipeline) {
  if (point == VK_PIPELINE_BIND_POINT_GRAPHICS) {
    const PipelineParts* parts = recording.emulation().pipelines.find(pipeline);
    recording.will_bind(parts ? parts->program : Program{});
  }
  next(recording.handle(), point, pipeline);
}

void bind_shaders(Recording& recording, PFN_vkCmdBindShadersEXT next, uint32_t count,
                  const VkShaderStageFlagBits* stages, const VkShaderEXT* shaders) {
  for (uint32_t i = 0; i < count; ++i) {
    if (stages[i] == VK_SHADER_STAGE_VERTEX_BIT) {
      const Inputs* inputs = shaders ? recording.emulation().shaders.find(shaders[i]) : nullptr;
      recording.will_bind(inputs ? Program{.inputs = *inputs, .has_dynamic_strides = true}
                                 : Program{});
    }
  }
  next(recording.handle(), count, stages, shaders);
}

void bind_vertex_buffers(Recording& recording, PFN_vkCmdBindVertexBuffers next, uint32_t first,
                         uint32_t count, const VkBuffer* buffers, const VkDeviceSize* offsets) {
  recording.will_bind(VertexBuffers{first, count, buffers, offsets});
  next(recording.handle(), first, count, buffers, offsets);
}

void bind_vertex_buffers2(Recording& recording, PFN_vkCmdBindVertexBuffers2 next, uint32_t first,
                          uint32_t count, const VkBuffer* buffers, const VkDeviceSize* offsets,
                          const VkDeviceSize* sizes, const VkDeviceSize* strides) {
  recording.will_bind(VertexBuffers{first, count, buffers, offsets, sizes, strides});
  next(recording.handle(), first, count, buffers, offsets, sizes, strides);
}

void set_vertex_input(Recording& recording, PFN_vkCmdSetVertexInputEXT next, uint32_t binding_count,
                      const VkVertexInputBindingDescription2EXT* bindings, uint32_t attribute_count,
                      const VkVertexInputAttributeDescription2EXT* attributes) {
  recording.will_set({bindings, binding_count}, {attributes, attribute_count});
  next(recording.handle(), binding_count, bindings, attribute_count, attributes);
}

void execute_commands(Recording& recording, PFN_vkCmdExecuteCommands next, uint32_t count,
                      const VkCommandBuffer* buffers) {
  recording.forget_state();
  next(recording.handle(), count, buffers);
}

}  // namespace

std::span<const Hook> bound_state_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_COMMAND_HOOK(vkCmdBindPipeline, bind_pipeline),
      DOWNSHIFT_COMMAND_HOOK(vkCmdBindShadersEXT, bind_shaders),
      DOWNSHIFT_COMMAND_HOOK(vkCmdBindVertexBuffers, bind_vertex_buffers),
      DOWNSHIFT_COMMAND_HOOK(vkCmdBindVertexBuffers2, bind_vertex_buffers2),
      DOWNSHIFT_COMMAND_HOOK(vkCmdBindVertexBuffers2EXT, bind_vertex_buffers2),
      DOWNSHIFT_COMMAND_HOOK(vkCmdSetVertexInputEXT, set_vertex_input),
      DOWNSHIFT_COMMAND_HOOK(vkCmdExecuteCommands, execute_commands),
  };
  return hooks;
}

}  // namespace downshift::layer::draw
