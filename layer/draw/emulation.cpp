#include "layer/draw/emulation.h"

#include <algorithm>
#include <span>

#include "layer/draw/hook.h"

namespace downshift::layer::draw {
namespace {

std::vector<uint32_t> graphics_families_of(const InstanceDispatch& next,
                                           VkPhysicalDevice physical_device,
                                           const VkDeviceCreateInfo& info) {
  uint32_t count = 0;
  next.vkGetPhysicalDeviceQueueFamilyProperties(physical_device, &count, nullptr);
  std::vector<VkQueueFamilyProperties> properties(count);
  next.vkGetPhysicalDeviceQueueFamilyProperties(physical_device, &count, properties.data());

  const std::span queues(info.pQueueCreateInfos, info.queueCreateInfoCount);
  std::vector<uint32_t> families;
  for (uint32_t family = 0; family < count; ++family) {
    if ((properties[family].queueFlags & VK_QUEUE_GRAPHICS_BIT) != 0 &&
        std::ranges::count(queues, family, &VkDeviceQueueCreateInfo::queueFamilyIndex) != 0) {
      families.push_back(family);
    }
  }
  return families;
}

VkPhysicalDeviceMemoryProperties memory_of(const InstanceDispatch& next,
                                           VkPhysicalDevice physical_device) {
  VkPhysicalDeviceMemoryProperties properties{};
  next.vkGetPhysicalDeviceMemoryProperties(physical_device, &properties);
  return properties;
}

}  // namespace

Emulation::Emulation(const Device& device, VkPhysicalDevice physical_device,
                     const VkDeviceCreateInfo& info)
    : next(device.next),
      bind_vertex_buffers2(next.vkCmdBindVertexBuffers2EXT ? next.vkCmdBindVertexBuffers2EXT
                                                           : next.vkCmdBindVertexBuffers2),
      limits{device.plan.lowering.target.max_vertex_attributes,
             device.plan.native.get(plan::facts::max_vertex_bindings)},
      graphics_families(graphics_families_of(device.instance.next, physical_device, info)),
      memory(next, memory_of(device.instance.next, physical_device), graphics_families) {}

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
