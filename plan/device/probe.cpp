#include "plan/device/probe.h"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace downshift::plan {
namespace {

std::vector<VkExtensionProperties> list_extensions(VkPhysicalDevice device,
                                                   const DeviceQueries& queries) {
  uint32_t count = 0;
  VkResult result = queries.extensions(device, nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> extensions(count);
  if (result == VK_SUCCESS) {
    result = queries.extensions(device, nullptr, &count, extensions.data());
  }
  if (result != VK_SUCCESS) {
    throw std::runtime_error("the driver could not list its extensions (VkResult " +
                             std::to_string(result) + ")");
  }
  extensions.resize(count);
  return extensions;
}

// The two output chains of a query, grown one zeroed struct at a time.
class QueryChains {
 public:
  VkPhysicalDeviceFeatures2 features{.sType = structure_type<VkPhysicalDeviceFeatures2>};
  VkPhysicalDeviceProperties2 properties{.sType = structure_type<VkPhysicalDeviceProperties2>};

  // Links the struct in when it is first asked for.
  const void* get(VkStructureType type) {
    if (type == features.sType) {
      return &features;
    }
    if (type == properties.sType) {
      return &properties;
    }
    std::vector<std::byte>& storage = linked_[type];
    if (storage.empty()) {
      const StructInfo& info = *find_struct_info(type);
      void*& first = info.role == StructRole::features ? features.pNext : properties.pNext;
      storage.resize(info.size);
      new (storage.data()) VkBaseOutStructure{type, static_cast<VkBaseOutStructure*>(first)};
      first = storage.data();
    }
    return storage.data();
  }

 private:
  std::map<VkStructureType, std::vector<std::byte>> linked_;
};

Formats probe_formats(VkPhysicalDevice device, const DeviceQueries& queries,
                      const DeviceDescription& description) {
  Formats formats;
  for (const auto& [format, available] : all_formats()) {
    if (description.meets(available)) {
      VkFormatProperties answer{};
      queries.format_properties(device, format, &answer);
      formats[format] = {answer.linearTilingFeatures, answer.optimalTilingFeatures,
                         answer.bufferFeatures};
    }
  }
  return formats;
}

}  // namespace

DeviceDescription probe(VkPhysicalDevice device, const DeviceQueries& queries,
                        uint32_t instance_version) {
  QueryChains chains;
  VkPhysicalDeviceProperties& properties = chains.properties.properties;
  queries.properties(device, &properties);
  DeviceDescription description(properties.deviceName,
                                std::min(properties.apiVersion, instance_version));
  for (const VkExtensionProperties& extension : list_extensions(device, queries)) {
    description.add_extension({extension.extensionName, extension.specVersion});
  }

  const bool has_chains = description.api_version() >= VK_API_VERSION_1_1;
  const auto can_ask_for = [&](const Member& member) {
    return has_chains ? description.knows_struct(member.structure)
                      : member.structure == chains.features.sType ||
                            member.structure == chains.properties.sType;
  };
  std::vector<std::pair<const Member*, const void*>> readings;
  for (const Fact& fact : all_facts()) {
    const std::span<const Member> aliases = fact.aliases();
    if (const auto known = std::ranges::find_if(aliases, can_ask_for); known != aliases.end()) {
      readings.emplace_back(&*known, chains.get(known->structure));
    }
  }

  if (has_chains) {
    queries.features2(device, &chains.features);
    queries.properties2(device, &chains.properties);
  } else {
    queries.features(device, &chains.features.features);
  }
  for (const auto& [member, structure] : readings) {
    description.set(member->fact, member->read(structure));
  }
  // This extension is older than its feature bit, and needs none.
  if (description.has_extension(VK_KHR_SHADER_DRAW_PARAMETERS_EXTENSION_NAME)) {
    description.raise({facts::draw_parameters});
  }
  if (queries.format_properties) {
    description.set_formats(probe_formats(device, queries, description));
  }
  return description;
}

}  // namespace downshift::plan
