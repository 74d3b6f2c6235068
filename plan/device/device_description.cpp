#include "plan/device/device_description.h"

#include <algorithm>
#include <utility>

namespace downshift::plan {

DeviceDescription::DeviceDescription(std::string name, uint32_t api_version)
    : name_(std::move(name)), api_version_(api_version) {}

uint32_t DeviceDescription::get(const Member& member) const {
  const auto found = members_.find(member);
  return found == members_.end() ? 0 : found->second;
}

void DeviceDescription::set(const Fact& fact, uint32_t value) {
  for (const Member& alias : fact.aliases()) {
    members_[alias] = value;
  }
}

bool DeviceDescription::has_extension(std::string_view name) const {
  return std::ranges::find(extensions_, name, &Extension::name) != extensions_.end();
}

void DeviceDescription::add_extension(const Extension& extension) {
  const auto found = std::ranges::find(extensions_, extension.name, &Extension::name);
  if (found == extensions_.end()) {
    extensions_.push_back(extension);
  } else {
    found->version = std::max(found->version, extension.version);
  }
}

void DeviceDescription::remove_extension(std::string_view name) {
  std::erase_if(extensions_, [&](const Extension& extension) { return extension.name == name; });
}

bool DeviceDescription::knows_struct(VkStructureType type) const {
  // These two stand for the Vulkan 1.0 structs inside them.
  if (type == structure_type<VkPhysicalDeviceFeatures2> ||
      type == structure_type<VkPhysicalDeviceProperties2>) {
    return true;
  }
  const StructInfo* info = find_struct_info(type);
  if (!info) {
    return false;
  }
  return (info->core_version != 0 && info->core_version <= api_version_) ||
         std::ranges::any_of(info->extensions,
                             [&](std::string_view name) { return has_extension(name); });
}

}  // namespace downshift::plan
