// The loader's way in: version negotiation and the look-up of commands.

#include <vulkan/vk_layer.h>

#include <algorithm>

#include "layer/core/hook.h"

namespace downshift::layer {
namespace {

PFN_vkVoidFunction first_hook_among(std::span<const Hook> hooks, std::string_view command) {
  const auto found = std::ranges::find_if(hooks, [&](const Hook& hook) {
    return hook.role == Hook::Role::wraps && command == hook.command;
  });
  return found == hooks.end() ? nullptr : found->function;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_proc_addr(VkDevice handle,
                                                              const char* name) noexcept {
  const std::string_view command = name;
  if (command == "vkGetDeviceProcAddr") {
    return reinterpret_cast<PFN_vkVoidFunction>(get_device_proc_addr);
  }
  const Device& device = device_of(handle);
  if (device.plan.withheld_commands.contains(command)) {
    return nullptr;
  }
  const PFN_vkVoidFunction hook = device.hooks.first_hook(command);
  return hook ? hook : device.command_beneath(name);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_proc_addr(VkInstance handle,
                                                                const char* name) noexcept {
  const std::string_view command = name;
  if (command == "vkGetInstanceProcAddr") {
    return reinterpret_cast<PFN_vkVoidFunction>(get_instance_proc_addr);
  }
  if (command == "vkGetDeviceProcAddr") {
    return reinterpret_cast<PFN_vkVoidFunction>(get_device_proc_addr);
  }
  if (command == "vkCreateInstance") {
    return reinterpret_cast<PFN_vkVoidFunction>(create_instance);
  }
  // A layer above may ask for vkCreateDevice without naming the instance.
  const Instance* instance = handle ? instances().find(key_of(handle)) : nullptr;
  if (!instance) {
    return command == "vkCreateDevice" ? first_hook_among(device_creation_hooks(), command)
                                       : nullptr;
  }
  if (const PFN_vkVoidFunction hook = instance->hooks.first_hook(command)) {
    return hook;
  }
  const PFN_vkVoidFunction next = instance->next.get_proc_addr(handle, name);
  const PFN_vkVoidFunction device_hook = first_hook_among(all_device_hooks(), command);
  return next && device_hook ? device_hook : next;
}

}  // namespace
}  // namespace downshift::layer

extern "C" [[gnu::visibility("default")]] VKAPI_ATTR VkResult VKAPI_CALL
// NOLINTNEXTLINE(readability-identifier-naming): the parameter is named in vk_layer.h.
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* pVersionStruct) {
  constexpr uint32_t interface_version = 2;
  if (pVersionStruct->loaderLayerInterfaceVersion < interface_version) {
    return VK_ERROR_INITIALIZATION_FAILED;
  }
  pVersionStruct->loaderLayerInterfaceVersion = interface_version;
  pVersionStruct->pfnGetInstanceProcAddr = downshift::layer::get_instance_proc_addr;
  pVersionStruct->pfnGetDeviceProcAddr = downshift::layer::get_device_proc_addr;
  pVersionStruct->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
