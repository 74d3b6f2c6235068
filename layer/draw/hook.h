#pragma once

#include "layer/core/hook.h"
#include "layer/draw/emulation.h"

namespace downshift::layer::draw {

inline bool is_emulating(const Device& device) {
  return device.draws != nullptr;
}

// Null for a command buffer that cannot draw, or whose device does not emulate.
Recording* find_recording(VkCommandBuffer handle);
// Must be called when a recording is destroyed, since each thread remembers the last that it found.
void forget_found_recordings();

// Calls `hook(recording, next, arguments...)`. What it throws fails vkEndCommandBuffer.
template <CommandName command, auto hook, typename... Arguments>
VKAPI_ATTR void VKAPI_CALL record(VkCommandBuffer handle, Arguments... arguments) noexcept {
  Recording* recording = find_recording(handle);
  const Device& device = recording ? recording->emulation().device : device_of(handle);
  const auto next = reinterpret_cast<void(VKAPI_PTR*)(VkCommandBuffer, Arguments...)>(
      device.hooks[hook_index<command, hook>].next);
  if (!recording) {
    next(handle, arguments...);
    return;
  }
  try {
    hook(*recording, next, arguments...);
  } catch (...) {
    if (recording->failure == VK_SUCCESS) {
      recording->failure = report_exception(device.instance.log);
    }
  }
}

#define DOWNSHIFT_COMMAND_HOOK(command, hook)                                              \
  Hook {                                                                                   \
    #command, reinterpret_cast<PFN_vkVoidFunction>(PFN_##command{record<#command, hook>}), \
        &hook_index<#command, hook>, Hook::Role::wraps, is_emulating                       \
  }

}  // namespace downshift::layer::draw
