// Creates devices: refuses what is not presented, and keeps from the driver what is not native.

#include <algorithm>
#include <utility>

#include "layer/core/hook.h"
#include "layer/core/loader_link.h"
#include "layer/core/scratch.h"

namespace downshift::layer {
namespace {

Refusal not_presented(VkResult result, std::string_view name, const plan::Plan& plan) {
  return {result, "vkCreateDevice: " + std::string(name) + " is not available on " +
                      plan.driver.name() + "; `downshift info` with the same settings says why"};
}

void edit_extensions(const plan::Plan& plan, VkDeviceCreateInfo& info, Scratch& scratch) {
  auto& passed_down = scratch.keep(std::vector<const char*>());
  for (const char* name : std::span(info.ppEnabledExtensionNames, info.enabledExtensionCount)) {
    const bool is_presented = plan.presented.has_extension(name);
    if (!is_presented && plan.driver.has_extension(name)) {
      throw not_presented(VK_ERROR_EXTENSION_NOT_PRESENT, name, plan);
    }
    // A name that nobody has heard of may belong to a layer beneath.
    if (!is_presented || plan.native.has_extension(name)) {
      passed_down.push_back(name);
    }
  }
  info.enabledExtensionCount = static_cast<uint32_t>(passed_down.size());
  info.ppEnabledExtensionNames = passed_down.data();
}

// The probe keeps to the instance's version. A driver answers for later structs all the same, and
// an application that passes such an answer back must not be refused for it.
bool was_beyond_probe(const plan::DeviceDescription& driver, const plan::Member& member) {
  if (driver.get(member) != VK_FALSE ||
      member.structure == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2) {
    return false;
  }
  const bool is_of_a_version = plan::find_struct_info(member.structure)->extensions[0].empty();
  return driver.api_version() < VK_API_VERSION_1_1 ||
         (is_of_a_version && !driver.knows_struct(member.structure));
}

// The members that `features` enables and that the driver must not see enabled.
std::vector<plan::Member> emulated_members(const plan::Plan& plan,
                                           const VkBaseInStructure& features) {
  std::vector<plan::Member> emulated;
  for (const auto& [member, presented] : plan.presented.members()) {
    if (member.structure != features.sType || member.read(&features) == VK_FALSE) {
      continue;
    }
    if (presented == VK_FALSE && !was_beyond_probe(plan.driver, member)) {
      throw not_presented(VK_ERROR_FEATURE_NOT_PRESENT, member.name, plan);
    }
    if (presented != VK_FALSE && plan.native.get(member) == VK_FALSE) {
      emulated.push_back(member);
    }
  }
  return emulated;
}

void edit_core_features(const plan::Plan& plan, VkDeviceCreateInfo& info, Scratch& scratch) {
  if (!info.pEnabledFeatures) {
    return;
  }
  auto& wrapped = scratch.keep(VkPhysicalDeviceFeatures2{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, nullptr, *info.pEnabledFeatures});
  for (const plan::Member& member : emulated_members(plan, *plan::chain_from(&wrapped).front())) {
    member.write(&wrapped, VK_FALSE);
    info.pEnabledFeatures = &wrapped.features;
  }
}

void edit_chained_features(const plan::Plan& plan, VkDeviceCreateInfo& info, Scratch& scratch) {
  for (const VkBaseInStructure* node : plan::chain_from(info.pNext)) {
    const std::vector<plan::Member> emulated = emulated_members(plan, *node);
    if (plan.presented.knows_struct(node->sType) && !plan.native.knows_struct(node->sType)) {
      scratch.unlink(info.pNext, node->sType);
      continue;
    }
    for (const plan::Member& member : emulated) {
      member.write(scratch.edit(info.pNext, node->sType), VK_FALSE);
    }
  }
}

// Vulkan forbids two structs that report one feature, so any that the application chains is used.
void enable_feature(const plan::Fact& feature, VkDeviceCreateInfo& info, Scratch& scratch) {
  for (const VkBaseInStructure* node : plan::chain_from(info.pNext)) {
    const auto aliases = feature.aliases();
    const auto alias = std::ranges::find(aliases, node->sType, &plan::Member::structure);
    if (alias != aliases.end()) {
      alias->write(scratch.edit(info.pNext, node->sType), VK_TRUE);
      return;
    }
  }
  const plan::Member& member = feature.aliases().front();
  auto& added =
      scratch.keep(std::vector<std::byte>(plan::find_struct_info(member.structure)->size));
  new (added.data())
      VkBaseInStructure{member.structure, static_cast<const VkBaseInStructure*>(info.pNext)};
  if (member.structure == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2 && info.pEnabledFeatures) {
    reinterpret_cast<VkPhysicalDeviceFeatures2*>(added.data())->features =
        *std::exchange(info.pEnabledFeatures, nullptr);
  }
  member.write(added.data(), VK_TRUE);
  info.pNext = added.data();
}

// The extension enables draw parameters by itself, but a driver that has them need not list it.
void enable_draw_parameters(const plan::Plan& plan, const VkDeviceCreateInfo& asked,
                            VkDeviceCreateInfo& info, Scratch& scratch) {
  constexpr const char* extension = VK_KHR_SHADER_DRAW_PARAMETERS_EXTENSION_NAME;
  if (plan.native.has({plan::facts::draw_parameters}) && enables(asked, extension) &&
      !enables(info, extension)) {
    enable_feature(plan::facts::draw_parameters, info, scratch);
  }
}

void enable_prerequisites(const plan::Plan& plan, VkDeviceCreateInfo& info, Scratch& scratch) {
  auto& names = scratch.keep(std::vector(
      info.ppEnabledExtensionNames, info.ppEnabledExtensionNames + info.enabledExtensionCount));
  for (const plan::Prerequisite& prerequisite : plan.prerequisites) {
    const auto is_it = [&](std::string_view name) {
      return prerequisite.extension && name == prerequisite.extension;
    };
    if ((prerequisite.only_with && !enables(info, *prerequisite.only_with)) ||
        (is_it(VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME) && !allows_layer_memory(info))) {
      continue;
    }
    enable_feature(prerequisite.feature, info, scratch);
    if (plan.driver.api_version() < prerequisite.core_version &&
        std::ranges::none_of(names, is_it)) {
      names.push_back(prerequisite.extension);
    }
  }
  info.enabledExtensionCount = static_cast<uint32_t>(names.size());
  info.ppEnabledExtensionNames = names.data();
}

// The way down is the link that the loader chains on this very call.
VkResult create_device(Instance& instance, PFN_vkCreateDevice /*next*/,
                       VkPhysicalDevice physical_device, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* handle) {
  const plan::Plan& plan = instance.plan_for(physical_device);
  const VkLayerDeviceLink link =
      take_link<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);

  Scratch scratch;
  VkDeviceCreateInfo edited = *info;
  edit_extensions(plan, edited, scratch);
  edit_core_features(plan, edited, scratch);
  edit_chained_features(plan, edited, scratch);
  enable_draw_parameters(plan, *info, edited, scratch);
  enable_prerequisites(plan, edited, scratch);
  if (passes::may_use_layer_memory(plan.lowering) && !allows_layer_memory(*info)) {
    instance.log.write(
        plan::LogLevel::warning,
        "vkCreateDevice: the layer cannot use bufferDeviceAddress on a device group, "
        "or beside VK_EXT_buffer_device_address, so shaders are treated as on a "
        "driver without it. Use one GPU, and the KHR extension");
  }

  const auto create_next = reinterpret_cast<PFN_vkCreateDevice>(
      link.pfnNextGetInstanceProcAddr(instance.next.handle, "vkCreateDevice"));
  const VkResult result = create_next(physical_device, &edited, allocator, handle);
  if (result == VK_SUCCESS) {
    const DeviceDispatch next = {*handle, link.pfnNextGetDeviceProcAddr};
    UndoOnThrow undo([&] { next.vkDestroyDevice(*handle, allocator); });
    devices().insert(key_of(*handle),
                     std::make_unique<Device>(next, instance, plan, physical_device, *info));
    instance.has_made_device = true;
  }
  return result;
}

// The layer's own Vulkan objects go with its state, and must go first.
void destroy_device(Device& /*device*/, PFN_vkDestroyDevice next, VkDevice handle,
                    const VkAllocationCallbacks* allocator) {
  devices().take(key_of(handle));
  next(handle, allocator);
}

}  // namespace

std::span<const Hook> device_creation_hooks() {
  static const std::array hooks = {DOWNSHIFT_HOOK(vkCreateDevice, create_device)};
  return hooks;
}

std::span<const Hook> device_hooks() {
  static const std::array hooks = {DOWNSHIFT_HOOK(vkDestroyDevice, destroy_device)};
  return hooks;
}

}  // namespace downshift::layer
