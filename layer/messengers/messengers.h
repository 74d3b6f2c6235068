#pragma once

#include <vulkan/vulkan.h>

#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "rewriter/log.h"

namespace downshift::layer {

// The application's debug messengers. The layer calls them itself: vkSubmitDebugUtilsMessageEXT
// takes a lock that the loader already holds while it creates a device.
class Messengers {
 public:
  // Starts with those chained on a VkInstanceCreateInfo, which hear about the creation and nothing
  // later. Their handle is null.
  explicit Messengers(const void* chain);

  void add(VkDebugUtilsMessengerEXT handle, const VkDebugUtilsMessengerCreateInfoEXT& info);
  void remove(VkDebugUtilsMessengerEXT handle);

  // Passes log messages on, for as long as this object lives.
  rewriter::Log::Listener listener() const;

 private:
  void send(plan::LogLevel level, const std::string& message) const;

  mutable std::mutex mutex_;
  std::vector<std::pair<VkDebugUtilsMessengerEXT, VkDebugUtilsMessengerCreateInfoEXT>> messengers_;
};

}  // namespace downshift::layer
