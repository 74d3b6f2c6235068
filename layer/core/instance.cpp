// Creates and destroys instances, and reads their settings.

#include "layer/core/hook.h"
#include "layer/core/loader_link.h"
#include "plan/settings/sources.h"

namespace downshift::layer {
namespace {

plan::Settings read_settings(const VkInstanceCreateInfo& info) {
  const Messengers messengers(info.pNext);
  try {
    const base::Environment environment = base::read_environment();
    const auto [settings, warnings] =
        plan::resolve(std::array{plan::from_environment(environment), plan::from_file(environment),
                                 plan::from_create_info(info.pNext)});
    if (!warnings.empty()) {
      const rewriter::Log log(settings, messengers.listener());
      for (const std::string& warning : warnings) {
        log.write(plan::LogLevel::warning, warning);
      }
    }
    return settings;
  } catch (const plan::SettingError& error) {
    rewriter::Log({}, messengers.listener()).write(plan::LogLevel::error, error.what());
    throw;
  }
}

// Subgroup properties, and the SPIR-V 1.3 that lowered shaders use, come with Vulkan 1.1. Shaders
// reach the layer's memory by address, which SwiftShader offers only as a part of Vulkan 1.2.
uint32_t least_version_for(const plan::Settings& settings) {
  const bool needs_addresses =
      settings.checks.contains_any(reporting_checks) || settings.workgroup_memory;
  return needs_addresses ? VK_API_VERSION_1_2 : VK_API_VERSION_1_1;
}

VkResult create(const VkInstanceCreateInfo& info, const VkAllocationCallbacks* allocator,
                VkInstance* handle) {
  const VkLayerInstanceLink link = take_link<VkLayerInstanceCreateInfo>(
      info.pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
  const plan::Settings settings = read_settings(info);

  VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO};
  if (info.pApplicationInfo) {
    application = *info.pApplicationInfo;
  }
  const bool is_raised = application.apiVersion < VK_API_VERSION_1_1;
  application.apiVersion = std::max(application.apiVersion, least_version_for(settings));
  VkInstanceCreateInfo edited = info;
  edited.pApplicationInfo = &application;

  const auto create_next = reinterpret_cast<PFN_vkCreateInstance>(
      link.pfnNextGetInstanceProcAddr(VK_NULL_HANDLE, "vkCreateInstance"));
  VkResult result = create_next(&edited, allocator, handle);
  // A layer cannot ask for the loader's version, and this is how one of Vulkan 1.0 shows itself.
  if (result == VK_ERROR_INCOMPATIBLE_DRIVER && is_raised) {
    application.apiVersion = VK_API_VERSION_1_0;
    links_in<VkLayerInstanceCreateInfo>(info.pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO) =
        link.pNext;
    result = create_next(&edited, allocator, handle);
  }
  if (result == VK_SUCCESS) {
    const InstanceDispatch next = {*handle, link.pfnNextGetInstanceProcAddr};
    UndoOnThrow undo([&] { next.vkDestroyInstance(*handle, allocator); });
    instances().insert(key_of(*handle), std::make_unique<Instance>(next, settings, edited));
  }
  return result;
}

void destroy_instance(Instance& instance, PFN_vkDestroyInstance next, VkInstance handle,
                      const VkAllocationCallbacks* allocator) {
  try {
    if (instance.has_made_device) {
      instance.workspace.names.warn_of_unused_selection();
    }
  } catch (...) {
    report_exception(instance.log);  // The instance must be destroyed all the same.
  }
  // The state is found by the handle's first word, which the next layer may free.
  const auto state = instances().take(key_of(handle));
  next(handle, allocator);
}

}  // namespace

VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* info,
                                               const VkAllocationCallbacks* allocator,
                                               VkInstance* handle) noexcept {
  try {
    return create(*info, allocator, handle);
  } catch (const plan::SettingError&) {
    return VK_ERROR_INITIALIZATION_FAILED;  // Already logged, where the messengers were at hand.
  } catch (...) {
    return report_exception(rewriter::Log({}));
  }
}

std::span<const Hook> instance_hooks() {
  static const std::array hooks = {DOWNSHIFT_HOOK(vkDestroyInstance, destroy_instance)};
  return hooks;
}

}  // namespace downshift::layer
