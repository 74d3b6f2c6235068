// Writes a profile as one small file. A false feature or an empty format is left out, and a
// format's features are numbers, since their names would make the file six times as large.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "plan/device/fact_value.h"
#include "plan/profile/profile.h"
#include "plan/profile/weakest_device.h"

namespace downshift::plan {
namespace {

using Tree = nlohmann::ordered_json;

Tree tree_of_value(const Fact& fact, uint64_t value) {
  const FactInfo& info = fact.info();
  if (info.type == ValueType::natural) {
    return value;
  }
  if (info.type != ValueType::flags) {
    const std::string text = describe_value(fact, value);
    return text.starts_with("VK_") ? Tree(text) : Tree::parse(text);
  }
  Tree names = Tree::array();
  for (uint64_t bit = 1; bit != 0; bit <<= 1) {
    if (const std::string_view name = name_of_enumerant(info.enumeration, bit);
        (value & bit) != 0 && !name.empty()) {
      names.push_back(name);
    }
  }
  return names;
}

// In the newest struct that the device has for it.
Tree& slot_for(const Fact& fact, const DeviceDescription& device, Tree& block) {
  const std::span<const Member> aliases = fact.aliases();
  const Member& member =
      device.knows_struct(aliases.back().structure) ? aliases.back() : aliases.front();
  std::string_view structure = find_struct_info(member.structure)->name;
  std::vector<std::string_view> steps = base::split(member.path, ".[]");
  if (structure == "VkPhysicalDeviceFeatures2" || structure == "VkPhysicalDeviceProperties2") {
    structure.remove_suffix(1);
    steps.erase(steps.begin());
  }
  Tree* slot = &block[fact.is_feature() ? "features" : "properties"][std::string(structure)];
  for (const std::string_view step : steps) {
    slot = step.size() == 1 ? &(*slot)[static_cast<size_t>(step[0] - '0')]
                            : &(*slot)[std::string(step)];
  }
  return *slot;
}

// What the reader would make of a file that left out every false ability.
DeviceDescription without_denials(const Profile& profile) {
  DeviceDescription claims = profile.device;
  for (const Fact& fact : all_facts()) {
    if (is_ability(fact) && !claims.has({fact})) {
      claims.forget(fact);
    }
  }
  return weakest_device(claims, profile.is_dump ? Origin::dump : Origin::requirement);
}

void add_facts(const Profile& profile, Tree& block) {
  const DeviceDescription& device = profile.device;
  const DeviceDescription assumed = without_denials(profile);
  for (const Fact& fact : all_facts()) {
    const bool goes_without_saying = is_ability(fact) && !assumed.has({fact});
    if (device.states(fact) && !goes_without_saying) {
      slot_for(fact, device, block) = tree_of_value(fact, device.value(fact));
    }
  }
  const auto add_name = [&](const char* structure, const char* key, const std::string& name) {
    if (!name.empty()) {
      block["properties"][structure][key] = name;
    }
  };
  add_name("VkPhysicalDeviceProperties", "deviceName", device.reported_names.device);
  add_name("VkPhysicalDeviceDriverProperties", "driverName", device.reported_names.driver);
  add_name("VkPhysicalDeviceDriverProperties", "driverInfo", device.reported_names.driver_info);
  for (const auto& [key, layouts] :
       {std::pair("pCopySrcLayouts", device.copy_layouts.source),
        std::pair("pCopyDstLayouts", device.copy_layouts.destination)}) {
    for (const VkImageLayout layout : layouts) {
      block["properties"]["VkPhysicalDeviceHostImageCopyProperties"][key].push_back(
          name_of_enumerant(EnumId::image_layout, static_cast<uint64_t>(layout)));
    }
  }
}

Tree block_of(const Profile& profile) {
  Tree block;
  std::vector<Extension> extensions = profile.device.extensions();
  std::ranges::sort(extensions, {}, &Extension::name);
  for (const auto& [name, version] : extensions) {
    block["extensions"][name] = version;
  }
  add_facts(profile, block);
  for (const auto& [format, features] : *profile.device.formats()) {
    const std::string name(name_of_enumerant(EnumId::format, static_cast<uint64_t>(format)));
    for (const auto& [key, bits] : {std::pair("linearTilingFeatures", features.linear),
                                    std::pair("optimalTilingFeatures", features.optimal),
                                    std::pair("bufferFeatures", features.buffer)}) {
      if (bits != 0 && !name.empty()) {
        block["formats"][name]["VkFormatProperties3"][key] = bits;
      }
    }
  }
  return block;
}

// One line for each extension, struct and format.
std::string print(const Tree& tree, size_t depth) {
  constexpr size_t depth_of_structs = 4;
  const auto compact = [](const Tree& value) {
    return value.dump(-1, ' ', false, Tree::error_handler_t::replace);
  };
  if (!tree.is_object() || depth == depth_of_structs) {
    return compact(tree);
  }
  std::vector<std::string> lines;
  for (const auto& [key, value] : tree.items()) {
    lines.push_back(std::string(depth + 1, ' ') + compact(key) + ": " + print(value, depth + 1));
  }
  return "{\n" + base::join(lines, ",\n") + "\n" + std::string(depth, ' ') + "}";
}

}  // namespace

std::string to_json(const Profile& profile) {
  Tree file;
  file["profiles"]["VP_DOWNSHIFT_device"] = {
      {"version", 1},
      {"api-version", describe_version(profile.device.api_version())},
      {"label", profile.device.name()},
      {"description", profile.description},
      {"capabilities", Tree::array({"device"})}};
  file["capabilities"]["device"] = block_of(profile);
  return print(file, 0) + "\n";
}

}  // namespace downshift::plan
