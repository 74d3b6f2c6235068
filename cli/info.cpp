// `downshift info`: the plan that the layer would make for each device.

#include "cli/info.h"

#include <algorithm>
#include <array>
#include <iomanip>
#include <iostream>
#include <memory>
#include <stdexcept>

#include "cli/commands.h"
#include "cli/environment.h"
#include "plan/log.h"
#include "plan/probe.h"
#include "plan/text.h"

namespace downshift::cli {
namespace {

void check(VkResult result, const std::string& action) {
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER) {
    throw std::runtime_error("no Vulkan driver was found; VK_LOADER_DEBUG=driver shows the search");
  }
  if (result != VK_SUCCESS) {
    throw std::runtime_error("cannot " + action + " (VkResult " + std::to_string(result) + ")");
  }
}

// Through the layer, what it emulates would pass for the driver's own.
void disable_layer(const plan::Environment& environment) {
  std::vector<std::string_view> layers = entries_of(environment, "VK_INSTANCE_LAYERS");
  std::erase(layers, plan::layer_name);
  set_entries("VK_INSTANCE_LAYERS", layers);
}

std::vector<plan::Plan> plan_all_devices(const plan::Settings& settings) {
  // The highest patch level, so that the device's own is the one shown.
  constexpr uint32_t api_version = VK_HEADER_VERSION_COMPLETE | 0xFFF;
  const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                         .pApplicationName = "downshift",
                                         .apiVersion = api_version};
  const VkInstanceCreateInfo create_info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                            .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  check(vkCreateInstance(&create_info, nullptr, &instance), "create a Vulkan instance");
  const auto destroy = [](VkInstance handle) { vkDestroyInstance(handle, nullptr); };
  const std::unique_ptr<VkInstance_T, decltype(destroy)> owner(instance);

  uint32_t count = 0;
  check(vkEnumeratePhysicalDevices(instance, &count, nullptr), "list the Vulkan devices");
  if (count == 0) {
    throw std::runtime_error("the Vulkan drivers found no device");
  }
  std::vector<VkPhysicalDevice> devices(count);
  check(vkEnumeratePhysicalDevices(instance, &count, devices.data()), "list the Vulkan devices");

  const plan::DeviceQueries queries = {
      .extensions = vkEnumerateDeviceExtensionProperties,
      .features = vkGetPhysicalDeviceFeatures,
      .features2 = vkGetPhysicalDeviceFeatures2,
      .properties = vkGetPhysicalDeviceProperties,
      .properties2 = vkGetPhysicalDeviceProperties2,
  };
  std::vector<plan::Plan> plans;
  for (VkPhysicalDevice device : std::span(devices.data(), count)) {
    plans.push_back(plan::make_plan(plan::probe(device, queries, api_version), settings));
  }
  return plans;
}

void print(const plan::Plan& plan) {
  const plan::DeviceDescription& presented = plan.presented;
  std::cout << presented.name() << ", Vulkan " << api_version_of(presented) << '\n';
  if (!plan.profile.empty()) {
    std::cout << "  profile:          " << plan.profile << '\n';
  }
  if (const uint32_t size = presented.get(plan::facts::subgroup_size); size != 0) {
    const passes::SizeRange sizes = plan.presented_subgroup_sizes();
    std::cout << "  subgroup size:    " << size;
    if (!sizes.is_fixed()) {
      std::cout << " (may be " << sizes.min << " to " << sizes.max << ")";
    }
    std::cout << "\n  subgroup stages:  " << plan::join(subgroup_stages_of(presented), ", ")
              << '\n';
  }
  std::cout << "  workgroup memory: " << presented.get(plan::facts::max_workgroup_memory)
            << " bytes\n\n";

  for (const plan::FeatureStatus& status : plan.features) {
    std::cout << "  " << std::left << std::setw(27) << name_of(status.feature) << std::setw(13)
              << name_of(status.support) << status.reason << '\n';
  }
  for (const plan::Withheld& withheld : plan.withheld) {
    std::cout << "  Also hidden: " << withheld.name << ", because " << withheld.reason << '\n';
  }
  for (const plan::Unmatched& unmatched : plan.unmatched) {
    std::cout << "  Not matched: " << unmatched.name << ": " << unmatched.reason << '\n';
  }
}

}  // namespace

std::string api_version_of(const plan::DeviceDescription& device) {
  const uint32_t version = device.api_version();
  return std::to_string(VK_API_VERSION_MAJOR(version)) + "." +
         std::to_string(VK_API_VERSION_MINOR(version)) + "." +
         std::to_string(VK_API_VERSION_PATCH(version));
}

std::vector<std::string_view> subgroup_stages_of(const plan::DeviceDescription& device) {
  // By bit of VkShaderStageFlagBits.
  constexpr auto names = std::to_array<std::string_view>(
      {"vertex", "tessellation_control", "tessellation_evaluation", "geometry", "fragment",
       "compute", "task", "mesh", "ray_generation", "any_hit", "closest_hit", "miss",
       "intersection", "callable"});
  std::vector<std::string_view> stages;
  for (size_t bit = 0; bit < names.size(); ++bit) {
    if (device.has({plan::facts::subgroup_stages, 1u << bit})) {
      stages.push_back(names.at(bit));
    }
  }
  return stages;
}

void info(const plan::Source& options, Format format) {
  const plan::Environment environment = plan::read_environment();
  const auto [settings, warnings] = settings_of_layer(options, environment);
  for (const std::string& warning : warnings) {
    plan::Log({}).write(plan::LogLevel::warning, warning);
  }
  disable_layer(environment);

  const std::vector<plan::Plan> plans = plan_all_devices(settings);
  if (format == Format::json) {
    std::cout << as_json(plans) << '\n';
  } else {
    for (const plan::Plan& plan : plans) {
      std::cout << (&plan == plans.data() ? "" : "\n");
      print(plan);
    }
  }
  if (!std::cout.flush()) {
    throw std::runtime_error("cannot write to standard output");
  }
}

}  // namespace downshift::cli
