// The loader's way in: version negotiation and the look-up of commands.

#include <vulkan/vk_layer.h>

#include <algorithm>

#include "layer/core/hook.h"

namespace downshift::layer {
namespace {

using HookList = std::span<const Hook> (*)();

constexpr auto instance_hook_lists = std::to_array<HookList>({
    instance_hooks,
    messenger_hooks,
    query_hooks,
    device_creation_hooks,
});

constexpr auto device_hook_lists = std::to_array<HookList>({
    device_hooks,
    shader_module_hooks,
    pipeline_hooks,
    shader_object_hooks,
    buffer_hooks,
    ranges::descriptor_hooks,
    ranges::template_hooks,
    draw::program_hooks,
    draw::command_buffer_hooks,
    draw::bound_state_hooks,
    draw::draw_hooks,
    draw::synchronization_hooks,
});

const Hook* find_hook(std::span<const HookList> lists, std::string_view command) {
  for (const HookList list : lists) {
    const std::span<const Hook> hooks = list();
    if (const auto hook = std::ranges::find(hooks, command, &Hook::command); hook != hooks.end()) {
      return &*hook;
    }
  }
  return nullptr;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_proc_addr(VkDevice handle,
                                                              const char* name) noexcept {
  const std::string_view command = name;
  if (command == "vkGetDeviceProcAddr") {
    return reinterpret_cast<PFN_vkVoidFunction>(get_device_proc_addr);
  }
  const Device& device = device_of(handle);
  const PFN_vkVoidFunction next = device.next.get_proc_addr(handle, name);
  const Hook* hook = next ? find_hook(device_hook_lists, command) : nullptr;
  return hook && (!hook->is_needed || hook->is_needed(device)) ? hook->function : next;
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
  const Hook* hook = find_hook(instance_hook_lists, command);
  if (!hook) {
    hook = find_hook(device_hook_lists, command);
  }
  // A layer above may ask for vkCreateDevice without naming the instance.
  const Instance* instance = handle ? instances().find(key_of(handle)) : nullptr;
  if (!instance) {
    return command == "vkCreateDevice" ? hook->function : nullptr;
  }
  const PFN_vkVoidFunction next = instance->next.get_proc_addr(handle, name);
  return next && hook ? hook->function : next;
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
