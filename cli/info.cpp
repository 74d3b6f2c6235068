// `downshift info`: the plan that the layer would make for each device.

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <memory>
#include <stdexcept>

#include "base/text.h"
#include "cli/launch/environment.h"
#include "cli/subcommands.h"
#include "plan/device/probe.h"
#include "rewriter/log.h"
#include "rewriter/report/records.h"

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
void disable_layer(const base::Environment& environment) {
  std::vector<std::string_view> layers = entries_of(environment, "VK_INSTANCE_LAYERS");
  std::erase(layers, plan::layer_name);
  base::set_environment_variable("VK_INSTANCE_LAYERS",
                                 base::join(layers, base::path_list_separator));
}

std::vector<rewriter::DeviceRecord> plan_all_devices(const plan::Settings& settings) {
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
      .format_properties = vkGetPhysicalDeviceFormatProperties,
  };
  std::vector<rewriter::DeviceRecord> plans;
  for (VkPhysicalDevice device : std::span(devices.data(), count)) {
    plans.push_back(
        rewriter::record_of(plan::make_plan(plan::probe(device, queries, api_version), settings)));
  }
  return plans;
}

void print(const rewriter::DeviceRecord& device) {
  std::cout << device.name << ", Vulkan " << device.api_version << '\n';
  if (!device.profile.empty()) {
    std::cout << "  profile:          " << device.profile << '\n';
  }
  if (device.subgroup_size != 0) {
    std::cout << "  subgroup size:    " << device.subgroup_size;
    if (device.min_subgroup_size != device.max_subgroup_size) {
      std::cout << " (may be " << device.min_subgroup_size << " to " << device.max_subgroup_size
                << ")";
    }
    std::cout << "\n  subgroup stages:  " << base::join(device.subgroup_stages, ", ") << '\n';
  }
  std::cout << "  workgroup memory: " << device.max_workgroup_memory << " bytes\n\n";

  for (const auto& [name, status, reason] : device.features) {
    std::cout << "  " << std::left << std::setw(27) << name << std::setw(13) << status << reason
              << '\n';
  }
  for (const auto& [name, reason] : device.quirks) {
    std::cout << "  Quirk: " << name << ": " << reason << '\n';
  }
  for (const auto& [name, reason] : device.also_hidden) {
    std::cout << "  Also hidden: " << name << ", because " << reason << '\n';
  }
  for (const auto& [name, reason] : device.unmatched) {
    std::cout << "  Not matched: " << name << ": " << reason << '\n';
  }
  if (!device.not_imitated.empty()) {
    std::cout << "  Not imitated: " << base::join(device.not_imitated, "; ") << '\n';
  }
}

enum class Format { text, json };

void info(const plan::Source& options, Format format) {
  const base::Environment environment = base::read_environment();
  const auto [settings, warnings] = settings_of_layer(options, environment);
  for (const std::string& warning : warnings) {
    rewriter::Log({}).write(plan::LogLevel::warning, warning);
  }
  disable_layer(environment);

  const std::vector<rewriter::DeviceRecord> plans = plan_all_devices(settings);
  if (format == Format::json) {
    std::cout << rewriter::to_json_document(plans) << '\n';
  } else {
    for (const rewriter::DeviceRecord& plan : plans) {
      std::cout << (&plan == plans.data() ? "" : "\n");
      print(plan);
    }
  }
}

class InfoCommand final : public Subcommand {
 public:
  Syntax syntax() override {
    return {.options = {{"--json", "", "Print JSON", &wants_json_}},
            .settings = &settings_,
            .examples = {"--as android-2022"}};
  }

  ExitStatus execute() override {
    info(settings_, wants_json_ ? Format::json : Format::text);
    return ExitStatus::success;
  }

 private:
  plan::Source settings_;
  bool wants_json_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> make_info() {
  return std::make_unique<InfoCommand>();
}

}  // namespace downshift::cli
