#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "layer/core/dispatch.h"
#include "layer/core/hook_chain.h"
#include "layer/core/shared_map.h"
#include "layer/imitation/descriptor_counts.h"
#include "layer/messengers/messengers.h"
#include "layer/shaders/kept_code.h"
#include "passes/needs.h"
#include "plan/plan.h"
#include "rewriter/log.h"
#include "rewriter/rewriter.h"

namespace downshift::layer {

class ShaderMemory;
struct Delivery;
struct NamedObjects;
namespace draw {
struct Emulation;
}
namespace formatless {
struct Tables;
}
namespace ranges {
struct Padding;
}

struct Instance {
  Instance(const InstanceDispatch& next, plan::Settings settings, const VkInstanceCreateInfo& info);

  // Made on first use, since physical devices also come from device groups.
  const plan::Plan& plan_for(VkPhysicalDevice physical_device);

  const InstanceDispatch next;
  const plan::Settings settings;
  const uint32_t api_version;  // As the driver was told.
  const bool has_debug_utils;
  Messengers messengers;
  const rewriter::Log log;
  const rewriter::Workspace workspace;
  const HookChain hooks;
  std::atomic<bool> has_made_device = false;  // Otherwise it may only have asked questions.

 private:
  SharedMap<VkPhysicalDevice, const plan::Plan> plans_;
};

struct Device {
  Device(const DeviceDispatch& next, const Instance& instance, const plan::Plan& plan,
         VkPhysicalDevice physical_device, const VkDeviceCreateInfo& info);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device();

  PFN_vkVoidFunction command_beneath(const char* name) const {
    return next.get_proc_addr(next.handle, name);
  }
  VkQueueFlags flags_of_queue_family(uint32_t family) const;

  const DeviceDispatch next;
  const Instance& instance;
  const plan::Plan& plan;
  VkPhysicalDevice physical_device;
  const std::vector<uint32_t> queue_families;  // Those that the device has queues of.
  // Tells code made for this device from code that it cannot run. Absent if none is rewritten.
  const std::optional<base::Fingerprint> fingerprint;
  const bool accepts_glsl;  // Through VK_NV_glsl_shader.
  // Null unless descriptor ranges need padding.
  const std::unique_ptr<ranges::Padding> padding;
  const rewriter::Rewriter rewriter;
  // The application's code for each placeholder module.
  SharedMap<VkShaderModule, const KeptCode> kept_code;
  // Kept only while a whole device is imitated.
  SharedMap<VkDescriptorSetLayout, const imitation::DescriptorCounts> descriptor_counts;
  // For each module that holds lowered code.
  SharedMap<VkShaderModule, const passes::LayerNeeds> module_needs;
  // What the driver was asked for with each shader object, which its binary must remember.
  SharedMap<VkShaderEXT, const passes::SubgroupRequest> shader_subgroups;
  // See workarounds/plane_views.cpp.
  SharedMap<VkImage, const std::vector<VkImage>> plane_images;
  const std::unique_ptr<ShaderMemory> memory;
  const std::unique_ptr<NamedObjects> named;
  // Null unless a reporting check is on.
  const std::unique_ptr<Delivery> delivery;
  // Null unless the application has enabled emulated draw parameters.
  const std::unique_ptr<draw::Emulation> draws;
  // Null unless it may read storage images without a format, and that is emulated.
  const std::unique_ptr<formatless::Tables> format_tables;
  const HookChain hooks;  // Last, since which hooks are needed depends on the rest.
};

bool enables(const VkDeviceCreateInfo& info, std::string_view extension);
// Under any of its names, in the pNext chain or pEnabledFeatures.
bool enables(const VkDeviceCreateInfo& info, const plan::Fact& feature);

// Whether shaders of such a device may reach the layer's memory, if the driver has addresses.
bool allows_layer_memory(const VkDeviceCreateInfo& info);

// The first word of a dispatchable handle. An instance shares it with its physical devices, and a
// device with its queues and command buffers.
enum class DispatchKey : uintptr_t {};

inline DispatchKey key_of(const void* handle) {
  return *static_cast<const DispatchKey*>(handle);
}

SharedMap<DispatchKey, Instance>& instances();
SharedMap<DispatchKey, Device>& devices();

inline Instance& instance_of(const void* handle) {
  return *instances().find(key_of(handle));
}
inline Device& device_of(const void* handle) {
  return *devices().find(key_of(handle));
}

}  // namespace downshift::layer
