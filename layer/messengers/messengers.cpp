#include "layer/messengers/messengers.h"

#include "layer/core/hook.h"
#include "plan/device/vulkan_structs.h"

namespace downshift::layer {
namespace {

VkDebugUtilsMessageSeverityFlagBitsEXT severity_of(plan::LogLevel level) {
  switch (level) {
    case plan::LogLevel::error:
      return VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT;
    case plan::LogLevel::warning:
      return VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT;
    case plan::LogLevel::info:
      return VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT;
    default:
      return VK_DEBUG_UTILS_MESSAGE_SEVERITY_VERBOSE_BIT_EXT;
  }
}

VkResult create_messenger(Instance& instance, PFN_vkCreateDebugUtilsMessengerEXT next,
                          VkInstance handle, const VkDebugUtilsMessengerCreateInfoEXT* info,
                          const VkAllocationCallbacks* allocator,
                          VkDebugUtilsMessengerEXT* messenger) {
  const VkResult result = next(handle, info, allocator, messenger);
  if (result == VK_SUCCESS) {
    UndoOnThrow undo(
        [&] { instance.next.vkDestroyDebugUtilsMessengerEXT(handle, *messenger, allocator); });
    instance.messengers.add(*messenger, *info);
  }
  return result;
}

void destroy_messenger(Instance& instance, PFN_vkDestroyDebugUtilsMessengerEXT next,
                       VkInstance handle, VkDebugUtilsMessengerEXT messenger,
                       const VkAllocationCallbacks* allocator) {
  instance.messengers.remove(messenger);
  next(handle, messenger, allocator);
}

}  // namespace

Messengers::Messengers(const void* chain) {
  while (const auto* messenger = plan::find_in_chain<VkDebugUtilsMessengerCreateInfoEXT>(chain)) {
    add(VK_NULL_HANDLE, *messenger);
    chain = messenger->pNext;
  }
}

void Messengers::add(VkDebugUtilsMessengerEXT handle,
                     const VkDebugUtilsMessengerCreateInfoEXT& info) {
  const std::scoped_lock lock(mutex_);
  messengers_.emplace_back(handle, info);
}

void Messengers::remove(VkDebugUtilsMessengerEXT handle) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(messengers_, [&](const auto& messenger) { return messenger.first == handle; });
}

rewriter::Log::Listener Messengers::listener() const {
  return [this](plan::LogLevel level, const std::string& message) { send(level, message); };
}

void Messengers::send(plan::LogLevel level, const std::string& message) const {
  const VkDebugUtilsMessageSeverityFlagBitsEXT severity = severity_of(level);
  constexpr VkDebugUtilsMessageTypeFlagsEXT type = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT;
  const VkDebugUtilsMessengerCallbackDataEXT data = {
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CALLBACK_DATA_EXT,
      .pMessageIdName = "downshift",
      .pMessage = message.c_str(),
  };
  // Callbacks may not call Vulkan, so they cannot come back for this lock.
  const std::scoped_lock lock(mutex_);
  for (const auto& [handle, info] : messengers_) {
    if ((info.messageSeverity & severity) != 0 && (info.messageType & type) != 0) {
      info.pfnUserCallback(severity, type, &data, info.pUserData);
    }
  }
}

std::span<const Hook> messenger_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkCreateDebugUtilsMessengerEXT, create_messenger),
      DOWNSHIFT_HOOK(vkDestroyDebugUtilsMessengerEXT, destroy_messenger),
  };
  return hooks;
}

}  // namespace downshift::layer
