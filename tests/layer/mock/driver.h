#pragma once

#include <vulkan/vulkan.h>

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace downshift::test::mock {

using Words = std::vector<uint32_t>;
using Bytes = std::vector<uint8_t>;
using Commands = std::map<std::string_view, PFN_vkVoidFunction>;

#define COMMAND(name, ...) {#name, reinterpret_cast<PFN_vkVoidFunction>(PFN_##name{__VA_ARGS__})}

// What a stage asks of its subgroups.
struct Request {
  uint32_t size = 0;
  VkFlags flags = 0;

  bool operator==(const Request&) const = default;
};

// A driver that offers every route for shaders, runs none, and remembers what reached it.
// Subgroups have 32 lanes unless a stage asks for 8 or 16.
struct Driver {
  uint32_t api_version = VK_API_VERSION_1_3;
  VkSubgroupFeatureFlags operations = 0xFF & ~VK_SUBGROUP_FEATURE_CLUSTERED_BIT;
  bool has_every_feature_bit = false;
  std::vector<std::string> extensions = {"VK_EXT_shader_subgroup_ballot",
                                         "VK_EXT_shader_subgroup_vote",
                                         "VK_KHR_shader_draw_parameters"};
  std::function<void(const VkDeviceCreateInfo&)> on_create_device;
  Commands more_commands;           // Of the device.
  VkDeviceSize bounds_granule = 1;  // For robustness2.
  VkDriverId id = {};
  bool has_vulkan10_loader = false;
  // How many more of each it has memory for.
  size_t room_for_modules = SIZE_MAX;
  size_t room_for_pipelines = SIZE_MAX;

  uint32_t instance_version = 0;
  std::map<VkShaderModule, Words> modules;  // The live ones.
  std::vector<Words> compiled;              // For each stage or shader object, in order.
  std::map<uint64_t, Words> code_in;        // The last stage of each pipeline or shader object.
  std::vector<int32_t> parents;             // The basePipelineIndex of each pipeline.
  std::vector<Request> requests;            // Likewise.
  size_t specialized_stages = 0;
  std::set<Bytes> cache;  // The identifiers of all that was compiled.
  VkDeferredOperationKHR deferred_operation = VK_NULL_HANDLE;
  uintptr_t last_handle = 0;
  // Modules and pipelines may be made on many threads.
  std::unique_ptr<std::mutex> mutex = std::make_unique<std::mutex>();

  void forget_code() {
    compiled.clear();
    code_in.clear();
  }
};

// What a dispatchable handle points at. The loader would put its table first.
struct Dispatchable {
  const void* key;
  Driver* driver;
};

// Its vkCreateInstance and vkCreateDevice keep the handle that the caller has put in place.
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_proc_addr(VkInstance instance,
                                                                const char* name);
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_proc_addr(VkDevice device, const char* name);

}  // namespace downshift::test::mock
