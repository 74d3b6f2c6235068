#pragma once

#include <vulkan/vk_layer.h>

#include <map>
#include <string>

#include "plan/device/vulkan_structs.h"
#include "tests/layer/mock/driver.h"
#include "tests/support/files.h"

namespace downshift::test::mock {

using Settings = std::map<std::string, std::string>;

// Plays the loader: an instance of the built layer, with a mock driver beneath.
class Session {
 public:
  explicit Session(Driver& driver, Settings settings = {},
                   uint32_t api_version = VK_API_VERSION_1_3);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  VkResult create_device(VkDeviceCreateInfo info = {});

  VkInstance instance() { return reinterpret_cast<VkInstance>(&instance_); }
  VkPhysicalDevice physical_device() { return reinterpret_cast<VkPhysicalDevice>(&instance_); }
  // Creates a plain one if there is none yet.
  VkDevice device();

  PFN_vkVoidFunction instance_command(const char* name);
  PFN_vkVoidFunction device_command(const char* name);

  std::string log() const { return read_text(folder_.path() / "log"); }

 private:
  VkNegotiateLayerInterface layer_;
  TemporaryFolder folder_;
  Dispatchable instance_;
  Dispatchable device_;
  bool has_device_ = false;
};

// Call a command through the layer. The handle is supplied.
#define CALL_PHYSICAL(session, name, ...)                                                      \
  reinterpret_cast<PFN_##name>((session).instance_command(#name))((session).physical_device(), \
                                                                  __VA_ARGS__)
#define CALL(session, name, ...) \
  reinterpret_cast<PFN_##name>((session).device_command(#name))((session).device(), __VA_ARGS__)
// A command buffer shares its dispatch key with its device.
#define RECORD(session, name, ...)                               \
  reinterpret_cast<PFN_##name>((session).device_command(#name))( \
      reinterpret_cast<VkCommandBuffer>((session).device()), __VA_ARGS__)

// A zeroed struct with its sType.
template <typename Struct>
Struct make(const void* next = nullptr) {
  return {.sType = plan::structure_type<Struct>, .pNext = const_cast<void*>(next)};
}

}  // namespace downshift::test::mock
