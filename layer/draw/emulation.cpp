#include "layer/draw/emulation.h"

#include <algorithm>
#include <span>

#include "layer/draw/hook.h"

namespace downshift::layer::draw {
namespace {

std::vector<uint32_t> graphics_families_of(const Device& device) {
  std::vector<uint32_t> families = device.queue_families;
  std::erase_if(families, [&](uint32_t family) {
    return (device.flags_of_queue_family(family) & VK_QUEUE_GRAPHICS_BIT) == 0;
  });
  return families;
}

}  // namespace

Emulation::Emulation(const Device& device)
    : device(device),
      next(device.next),
      bind_vertex_buffers2(either(next.vkCmdBindVertexBuffers2EXT, next.vkCmdBindVertexBuffers2)),
      limits{device.plan.lowering.target.max_vertex_attributes,
             device.plan.native.get(plan::facts::max_vertex_bindings)},
      graphics_families(graphics_families_of(device)),
      memory(device) {}

Emulation::~Emulation() {
  forget_found_recordings();
}

bool is_asked_for(const plan::Plan& plan, const VkDeviceCreateInfo& info) {
  return !plan.lowering.target.features.contains(Feature::draw_parameters) &&
         (enables(info, VK_KHR_SHADER_DRAW_PARAMETERS_EXTENSION_NAME) ||
          enables(info, plan::facts::draw_parameters));
}

Emulation& require_emulation(const Device& device) {
  if (!device.draws) {
    throw Refusal(
        VK_ERROR_UNKNOWN,
        "a vertex shader reads BaseVertex, BaseInstance or DrawIndex, but the application "
        "has not enabled shaderDrawParameters or VK_KHR_shader_draw_parameters. "
        "draw_parameters is emulated only on a device that enables one of them");
  }
  return *device.draws;
}

}  // namespace downshift::layer::draw
