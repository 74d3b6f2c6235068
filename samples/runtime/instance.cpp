#include "samples/runtime/instance.h"

#include <deque>
#include <utility>

namespace downshift::runtime {
namespace {

VkBool32 forward_message(VkDebugUtilsMessageSeverityFlagBitsEXT /*severity*/,
                         VkDebugUtilsMessageTypeFlagsEXT /*types*/,
                         const VkDebugUtilsMessengerCallbackDataEXT* data, void* options) {
  const auto& on_message = static_cast<const InstanceOptions*>(options)->on_message;
  if (on_message) {
    on_message(data->pMessage);
  }
  return VK_FALSE;
}

template <typename Function>
Function find_command(VkInstance instance, const char* name) {
  return reinterpret_cast<Function>(vkGetInstanceProcAddr(instance, name));
}

}  // namespace

Instance::Instance(InstanceOptions options)
    : options_(std::make_unique<InstanceOptions>(std::move(options))) {
  std::vector<const char*> layers;
  std::deque<const char*> values;
  std::vector<VkLayerSettingEXT> settings;
  for (const Layer& layer : options_->layers) {
    layers.push_back(layer.name.c_str());
    for (const auto& [key, value] : layer.settings) {
      settings.push_back({layer.name.c_str(), key.c_str(), VK_LAYER_SETTING_TYPE_STRING_EXT, 1,
                          static_cast<const void*>(&values.emplace_back(value.c_str()))});
    }
  }

  const VkDebugUtilsMessengerCreateInfoEXT messenger{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT |
                     VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback = forward_message,
      .pUserData = options_.get()};
  const VkLayerSettingsCreateInfoEXT layer_settings{
      .sType = VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT,
      .pNext = &messenger,
      .settingCount = count_of(settings),
      .pSettings = settings.data()};

  std::vector<const char*> extensions = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME};
  const void* chain = &messenger;
  if (!settings.empty()) {
    extensions.push_back(VK_EXT_LAYER_SETTINGS_EXTENSION_NAME);
    chain = &layer_settings;
  }

  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = options_->api_version};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pNext = chain,
                                  .pApplicationInfo = &application,
                                  .enabledLayerCount = count_of(layers),
                                  .ppEnabledLayerNames = layers.data(),
                                  .enabledExtensionCount = count_of(extensions),
                                  .ppEnabledExtensionNames = extensions.data()};
  VkInstance instance = VK_NULL_HANDLE;
  check(vkCreateInstance(&info, nullptr, &instance), "create a Vulkan instance");
  instance_ = {instance, [](VkInstance owned) { vkDestroyInstance(owned, nullptr); }};

  messenger_ = create(
      instance, messenger,
      find_command<PFN_vkCreateDebugUtilsMessengerEXT>(instance, "vkCreateDebugUtilsMessengerEXT"),
      find_command<PFN_vkDestroyDebugUtilsMessengerEXT>(instance,
                                                        "vkDestroyDebugUtilsMessengerEXT"),
      "create a debug messenger");
}

VkPhysicalDevice Instance::first_physical_device() const {
  const auto devices = enumerate<VkPhysicalDevice>(vkEnumeratePhysicalDevices, handle());
  if (devices.empty()) {
    throw std::runtime_error("no Vulkan device was found");
  }
  return devices.front();
}

}  // namespace downshift::runtime
