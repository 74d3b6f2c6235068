// Creates devices: refuses what is not presented, and keeps from the driver what is not native.

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "layer/core/hook.h"
#include "layer/core/loader_link.h"
#include "layer/core/scratch.h"

namespace downshift::layer {
namespace {

void edit_extensions(const plan::Plan& plan, VkDeviceCreateInfo& info, Scratch& scratch) {
  auto& passed_down = scratch.keep(std::vector<const char*>());
  for (const char* name : std::span(info.ppEnabledExtensionNames, info.enabledExtensionCount)) {
    if (!plan.presented.has_extension(name) || plan.native.has_extension(name)) {
      passed_down.push_back(name);
    }
  }
  info.enabledExtensionCount = static_cast<uint32_t>(passed_down.size());
  info.ppEnabledExtensionNames = passed_down.data();
}

std::vector<const plan::Member*> enabled_members(const VkBaseInStructure& features) {
  std::vector<const plan::Member*> members = plan::members_of(features.sType);
  std::erase_if(members, [&](const plan::Member* member) {
    return !plan::Fact(*member).is_feature() || member->read(&features) == VK_FALSE;
  });
  return members;
}

// The probe keeps to the instance's version. A driver answers for later structs all the same, and
// an application that passes such an answer back must not be refused for it.
bool is_denied(const plan::Plan& plan, const plan::Fact& feature) {
  return !plan.presented.has({feature}) &&
         (plan.presented.states(feature) || !plan.driver.is_beyond_instance(feature));
}

// Names all that is missing at once, so that the user need not find it out one run at a time.
void refuse_the_unpresented(const plan::Plan& plan, const VkDeviceCreateInfo& info) {
  std::vector<std::string_view> missing;
  for (const char* name : std::span(info.ppEnabledExtensionNames, info.enabledExtensionCount)) {
    // A name that nobody has heard of may belong to a layer beneath.
    if (!plan.presented.has_extension(name) && plan.driver.has_extension(name)) {
      missing.emplace_back(name);
    }
  }
  const VkResult result =
      missing.empty() ? VK_ERROR_FEATURE_NOT_PRESENT : VK_ERROR_EXTENSION_NOT_PRESENT;
  const VkPhysicalDeviceFeatures2 all = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, const_cast<void*>(info.pNext),
      info.pEnabledFeatures ? *info.pEnabledFeatures : VkPhysicalDeviceFeatures{}};
  for (const VkBaseInStructure* node : plan::chain_from(&all)) {
    for (const plan::Member* member : enabled_members(*node)) {
      if (is_denied(plan, *member)) {
        missing.push_back(name_of(plan::Fact(*member)));
      }
    }
  }
  if (!missing.empty()) {
    throw Refusal(result, "vkCreateDevice: " + base::join(missing, ", ") +
                              (missing.size() == 1 ? " is" : " are") + " not available on " +
                              (plan.profile.empty() ? plan.driver.name() : plan.profile) +
                              "; `downshift info` with the same settings says why");
  }
}

// The members that `features` enables and that the driver must not see enabled.
std::vector<const plan::Member*> emulated_members(const plan::Plan& plan,
                                                  const VkBaseInStructure& features) {
  std::vector<const plan::Member*> members = enabled_members(features);
  std::erase_if(members, [&](const plan::Member* member) {
    return !plan.presented.has({*member}) || plan.native.has({*member});
  });
  return members;
}

void edit_core_features(const plan::Plan& plan, VkDeviceCreateInfo& info, Scratch& scratch) {
  if (!info.pEnabledFeatures) {
    return;
  }
  auto& wrapped = scratch.keep(VkPhysicalDeviceFeatures2{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, nullptr, *info.pEnabledFeatures});
  for (const plan::Member* member : emulated_members(plan, *plan::chain_from(&wrapped).front())) {
    member->write(&wrapped, VK_FALSE);
    info.pEnabledFeatures = &wrapped.features;
  }
}

void edit_chained_features(const plan::Plan& plan, VkDeviceCreateInfo& info, Scratch& scratch) {
  for (const VkBaseInStructure* node : plan::chain_from(info.pNext)) {
    const plan::StructInfo* known = plan::find_struct_info(node->sType);
    if (known && known->role == plan::StructRole::features &&
        plan.presented.knows_struct(node->sType) && !plan.native.knows_struct(node->sType)) {
      scratch.unlink(info.pNext, node->sType);
      continue;
    }
    for (const plan::Member* member : emulated_members(plan, *node)) {
      member->write(scratch.edit(info.pNext, node->sType), VK_FALSE);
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

  refuse_the_unpresented(plan, *info);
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
