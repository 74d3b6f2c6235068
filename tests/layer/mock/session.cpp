#include "tests/layer/mock/session.h"

#include <dlfcn.h>

#include <stdexcept>

#include "samples/runtime/handle.h"
#include "tests/support/environment.h"

namespace downshift::test::mock {
namespace {

VkNegotiateLayerInterface load_layer() {
  void* library = dlopen(DOWNSHIFT_LAYER_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    throw std::runtime_error(dlerror());
  }
  const auto negotiate = reinterpret_cast<PFN_vkNegotiateLoaderLayerInterfaceVersion>(
      dlsym(library, "vkNegotiateLoaderLayerInterfaceVersion"));
  VkNegotiateLayerInterface interface = {.sType = LAYER_NEGOTIATE_INTERFACE_STRUCT,
                                         .loaderLayerInterfaceVersion = 2};
  runtime::check(negotiate(&interface), "negotiate with the layer");
  return interface;
}

}  // namespace

Session::Session(Driver& driver, Settings settings, uint32_t api_version)
    : layer_(load_layer()), instance_{&instance_, &driver}, device_{&device_, &driver} {
  settings.try_emplace("log_file", folder_.path() / "log");
  std::vector<const char*> values;
  values.reserve(settings.size());
  std::vector<VkLayerSettingEXT> entries;
  entries.reserve(settings.size());
  for (const auto& [name, value] : settings) {
    entries.push_back({downshift_layer, name.c_str(), VK_LAYER_SETTING_TYPE_STRING_EXT, 1,
                       static_cast<const void*>(&values.emplace_back(value.c_str()))});
  }
  auto layer_settings = make<VkLayerSettingsCreateInfoEXT>();
  layer_settings.settingCount = runtime::count_of(entries);
  layer_settings.pSettings = entries.data();

  VkLayerInstanceLink link = {.pfnNextGetInstanceProcAddr = get_instance_proc_addr};
  VkLayerInstanceCreateInfo loader_info = {
      VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, &layer_settings, VK_LAYER_LINK_INFO, {&link}};
  auto application = make<VkApplicationInfo>();
  application.apiVersion = api_version;
  auto info = make<VkInstanceCreateInfo>(&loader_info);
  info.pApplicationInfo = &application;
  const char* debug_utils = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  info.enabledExtensionCount =
      driver.more_commands.contains("vkSetDebugUtilsObjectNameEXT") ? 1 : 0;
  info.ppEnabledExtensionNames = &debug_utils;

  VkInstance handle = instance();
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(instance_command("vkCreateInstance"));
  runtime::check(create(&info, nullptr, &handle), "create an instance");
}

Session::~Session() {
  if (has_device_) {
    auto* handle = reinterpret_cast<VkDevice>(&device_);
    reinterpret_cast<PFN_vkDestroyDevice>(layer_.pfnGetDeviceProcAddr(handle, "vkDestroyDevice"))(
        handle, nullptr);
  }
  reinterpret_cast<PFN_vkDestroyInstance>(instance_command("vkDestroyInstance"))(instance(),
                                                                                 nullptr);
}

VkResult Session::create_device(VkDeviceCreateInfo info) {
  VkLayerDeviceLink link = {nullptr, get_instance_proc_addr, get_device_proc_addr};
  VkLayerDeviceCreateInfo loader_info = {
      VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, info.pNext, VK_LAYER_LINK_INFO, {&link}};
  info.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO;
  info.pNext = &loader_info;
  auto* handle = reinterpret_cast<VkDevice>(&device_);
  const VkResult result = CALL_PHYSICAL(*this, vkCreateDevice, &info, nullptr, &handle);
  has_device_ = result == VK_SUCCESS;
  return result;
}

VkDevice Session::device() {
  if (!has_device_) {
    runtime::check(create_device(), "create a device");
  }
  return reinterpret_cast<VkDevice>(&device_);
}

PFN_vkVoidFunction Session::instance_command(const char* name) {
  return layer_.pfnGetInstanceProcAddr(instance(), name);
}

PFN_vkVoidFunction Session::device_command(const char* name) {
  return layer_.pfnGetDeviceProcAddr(device(), name);
}

}  // namespace downshift::test::mock
