// Answers physical-device queries with the presented device.

#include <algorithm>

#include "layer/core/hook.h"

namespace downshift::layer {
namespace {

template <size_t Size>
// NOLINTNEXTLINE(modernize-avoid-c-arrays): Vulkan's strings are arrays.
void set_text(char (&member)[Size], std::string_view text) {
  std::ranges::fill(member, '\0');
  text.copy(member, Size - 1);
}

// Overwrites only what the plan changed, and leaves the rest as the driver wrote it.
void present_members(const plan::Plan& plan, void* chain) {
  for (VkBaseOutStructure* node : plan::output_chain_from(chain)) {
    for (const plan::Member* member : plan::members_of(node->sType)) {
      const plan::Fact fact = *member;
      if (plan.presented.states(fact) &&
          (!plan.driver.states(fact) || plan.presented.value(fact) != plan.driver.value(fact))) {
        member->write(node, plan.presented.value(fact));
      }
    }
  }
}

void present_names(const plan::ReportedNames& names, void* chain) {
  using plan::find_in_output_chain;
  auto* root = find_in_output_chain<VkPhysicalDeviceProperties2>(chain);
  if (root && !names.device.empty()) {
    set_text(root->properties.deviceName, names.device);
  }
  const auto name_driver = [&](auto* properties) {
    if (properties && !names.driver.empty()) {
      set_text(properties->driverName, names.driver);
      set_text(properties->driverInfo, names.driver_info);
    }
  };
  name_driver(find_in_output_chain<VkPhysicalDeviceDriverProperties>(chain));
  name_driver(find_in_output_chain<VkPhysicalDeviceVulkan12Properties>(chain));
}

// A device leaves alone the structs of versions and extensions that it does not have.
class UnknownStructs {
 public:
  UnknownStructs(const plan::Plan& plan, void* chain) {
    for (VkBaseOutStructure* node : plan::output_chain_from(chain)) {
      if (plan.is_whole_device && plan.driver.knows_struct(node->sType) &&
          !plan.presented.knows_struct(node->sType)) {
        const std::span bytes(reinterpret_cast<std::byte*>(node),
                              plan::find_struct_info(node->sType)->size);
        saved_.emplace_back(bytes.data(), std::vector(bytes.begin(), bytes.end()));
      }
    }
  }

  void restore() const {
    for (const auto& [address, bytes] : saved_) {
      std::ranges::copy(bytes, address);
    }
  }

 private:
  std::vector<std::pair<std::byte*, std::vector<std::byte>>> saved_;
};

// Applications compare these to learn whether what they stored is still good.
void present_uuids(const plan::Plan& plan, void* chain) {
  if (!plan.fingerprint) {
    return;
  }
  using plan::find_in_output_chain;
  if (auto* found =
          find_in_output_chain<VkPhysicalDeviceShaderModuleIdentifierPropertiesEXT>(chain)) {
    plan.fingerprint->toggle(found->shaderModuleIdentifierAlgorithmUUID);
  }
  if (auto* found = find_in_output_chain<VkPhysicalDeviceShaderObjectPropertiesEXT>(chain)) {
    plan.fingerprint->toggle(found->shaderBinaryUUID);
  }
}

void get_features(Instance& instance, PFN_vkGetPhysicalDeviceFeatures next,
                  VkPhysicalDevice physical_device, VkPhysicalDeviceFeatures* features) {
  next(physical_device, features);
  VkPhysicalDeviceFeatures2 wrapped = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, nullptr,
                                       *features};
  present_members(instance.plan_for(physical_device), &wrapped);
  *features = wrapped.features;
}

void get_properties(Instance& instance, PFN_vkGetPhysicalDeviceProperties next,
                    VkPhysicalDevice physical_device, VkPhysicalDeviceProperties* properties) {
  next(physical_device, properties);
  VkPhysicalDeviceProperties2 wrapped = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, nullptr,
                                         *properties};
  const plan::Plan& plan = instance.plan_for(physical_device);
  present_members(plan, &wrapped);
  present_names(plan.presented.reported_names, &wrapped);
  *properties = wrapped.properties;
}

template <typename Chain>
void get_chain(Instance& instance, void(VKAPI_PTR* next)(VkPhysicalDevice, Chain*),
               VkPhysicalDevice physical_device, Chain* chain) {
  const plan::Plan& plan = instance.plan_for(physical_device);
  const UnknownStructs unknown(plan, chain);
  next(physical_device, chain);
  present_members(plan, chain);
  present_names(plan.presented.reported_names, chain);
  present_uuids(plan, chain);
  unknown.restore();
}

constexpr auto get_features2 = get_chain<VkPhysicalDeviceFeatures2>;
constexpr auto get_properties2 = get_chain<VkPhysicalDeviceProperties2>;

VkResult enumerate_extensions(Instance& instance, PFN_vkEnumerateDeviceExtensionProperties next,
                              VkPhysicalDevice physical_device, const char* layer, uint32_t* count,
                              VkExtensionProperties* properties) {
  const std::string_view named_layer = layer ? layer : "";
  if (!named_layer.empty() && named_layer != plan::layer_name) {
    return next(physical_device, layer, count, properties);
  }
  const plan::Plan& plan = instance.plan_for(physical_device);
  std::vector<plan::Extension> extensions = plan.presented.extensions();
  if (named_layer == plan::layer_name) {
    std::erase_if(extensions, [&](const plan::Extension& extension) {
      return plan.driver.has_extension(extension.name);
    });
  }

  const auto available = static_cast<uint32_t>(extensions.size());
  *count = properties ? std::min(*count, available) : available;
  for (uint32_t i = 0; properties && i < *count; ++i) {
    properties[i] = {.specVersion = extensions[i].version};
    extensions[i].name.copy(properties[i].extensionName, VK_MAX_EXTENSION_NAME_SIZE - 1);
  }
  return *count < available ? VK_INCOMPLETE : VK_SUCCESS;
}

// Bug reports list the active tools, and should show that the device is not what it seems.
VkResult list_tools(Instance& /*instance*/, PFN_vkGetPhysicalDeviceToolProperties next,
                    VkPhysicalDevice physical_device, uint32_t* count,
                    VkPhysicalDeviceToolProperties* tools) {
  if (tools && *count == 0) {
    return VK_INCOMPLETE;
  }
  if (tools) {
    set_text(tools->name, "Downshift");
    set_text(tools->version, DOWNSHIFT_VERSION);
    set_text(
        tools->description,
        "Rewrites shaders, to present features that the driver lacks or to imitate another device");
    set_text(tools->layer, plan::layer_name);
    tools->purposes =
        VK_TOOL_PURPOSE_ADDITIONAL_FEATURES_BIT | VK_TOOL_PURPOSE_MODIFYING_FEATURES_BIT;
  }
  // With no room left, only count: some layers write their entry into an array of none.
  const bool has_room = tools != nullptr && *count > 1;
  uint32_t others = has_room ? *count - 1 : 0;
  const VkResult result = next(physical_device, &others, has_room ? tools + 1 : nullptr);
  if (tools && !has_room && others != 0) {
    return VK_INCOMPLETE;
  }
  *count = others + 1;
  return result;
}

}  // namespace

std::span<const Hook> query_hooks() {
  static const std::array hooks = {
      DOWNSHIFT_HOOK(vkEnumerateDeviceExtensionProperties, enumerate_extensions),
      DOWNSHIFT_HOOK(vkGetPhysicalDeviceFeatures, get_features),
      DOWNSHIFT_HOOK(vkGetPhysicalDeviceFeatures2, get_features2),
      DOWNSHIFT_HOOK(vkGetPhysicalDeviceFeatures2KHR, get_features2),
      DOWNSHIFT_HOOK(vkGetPhysicalDeviceProperties, get_properties),
      DOWNSHIFT_HOOK(vkGetPhysicalDeviceProperties2, get_properties2),
      DOWNSHIFT_HOOK(vkGetPhysicalDeviceProperties2KHR, get_properties2),
      DOWNSHIFT_HOOK(vkGetPhysicalDeviceToolProperties, list_tools),
      DOWNSHIFT_HOOK(vkGetPhysicalDeviceToolPropertiesEXT, list_tools),
  };
  return hooks;
}

}  // namespace downshift::layer
