#include "plan/profile/claims.h"

#include <algorithm>

#include "base/text.h"
#include "plan/profile/values.h"

namespace downshift::plan {
namespace {

struct StructName {
  VkStructureType type;
  std::string_view name;
};

constexpr auto struct_names = std::to_array<StructName>({
#define DOWNSHIFT_VULKAN_STRUCT(Struct, type, ...) {type, #Struct},
#include "vulkan_structs.inc"
#undef DOWNSHIFT_VULKAN_STRUCT
});

// One name for a struct and all its aliases.
std::string_view core_name(std::string_view name) {
  name.remove_suffix(name.ends_with("KHR") || name.ends_with("EXT") ? 3 : 0);
  if (name == "VkPhysicalDeviceFloat16Int8Features") {
    return "VkPhysicalDeviceShaderFloat16Int8Features";
  }
  if (name == "VkPhysicalDeviceShaderDrawParameterFeatures") {
    return "VkPhysicalDeviceShaderDrawParametersFeatures";
  }
  return name;
}

// Null if the struct does not mention the member.
const Json* follow(const Json& structure, std::string_view path) {
  const Json* json = &structure;
  for (const std::string_view step : base::split(path, ".[]")) {
    if (step.size() == 1) {
      if (json->items().size() != 3) {
        json->refuse('"' + json->key() + "\" must have three numbers, for x, y and z");
      }
      return &json->items()[static_cast<size_t>(step.front() - '0')];
    }
    json = json->find(step);
    if (!json) {
      break;
    }
  }
  return json;
}

}  // namespace

void Claims::add(const Claims& other) {
  for (const auto& [member, claim] : other.facts) {
    uint32_t& value = facts.try_emplace(member, claim).first->second.value;
    value = claim.about.is_number() ? std::max(value, claim.value) : value | claim.value;
  }
  extensions.insert(other.extensions.begin(), other.extensions.end());
}

void Claims::keep_common(const Claims& other) {
  std::erase_if(facts, [&](const auto& entry) { return !other.facts.contains(entry.first); });
  for (auto& [member, claim] : facts) {
    const uint32_t theirs = other.facts.at(member).value;
    claim.value = claim.about.is_number() ? std::min(claim.value, theirs) : claim.value & theirs;
  }
  std::erase_if(extensions, [&](const auto& name) { return !other.extensions.contains(name); });
}

BlockReader::BlockReader() : extensions_(shader_extensions()) {
  for (const ShaderFact& fact : shader_facts()) {
    for (const Member& alias : fact.fact.aliases()) {
      const std::string_view name =
          core_name(std::ranges::find(struct_names, alias.structure, &StructName::type)->name);
      spots_.emplace(name, Spot{fact, alias.name});
      // Profiles name the Vulkan 1.0 structs themselves, not the two that wrap them.
      if (const size_t dot = alias.name.find('.'); dot != std::string_view::npos) {
        spots_.emplace(name.substr(0, name.size() - 1), Spot{fact, alias.name.substr(dot + 1)});
      }
    }
  }
}

const Claims& BlockReader::read(const Json& block) {
  const auto [entry, is_new] = blocks_.try_emplace(&block);
  Claims& claims = entry->second;
  if (!is_new) {
    return claims;
  }

  Origins origins;
  for (const std::string_view section : {"features", "properties"}) {
    if (const Json* structures = block.find(section)) {
      for (const Json& structure : structures->members()) {
        read_struct(structure, claims, origins);
      }
    }
  }
  if (const Json* listed = block.find("extensions")) {
    std::ranges::copy_if(extensions_, std::inserter(claims.extensions, claims.extensions.end()),
                         [&](const std::string& name) { return listed->find(name) != nullptr; });
  }
  return claims;
}

void BlockReader::read_struct(const Json& structure, Claims& claims, Origins& origins) {
  const auto [first, last] = spots_.equal_range(core_name(structure.key()));
  for (const auto& [name, spot] : std::ranges::subrange(first, last)) {
    const Json* json = follow(structure, spot.path);
    if (!json) {
      continue;
    }
    const Member& member = spot.fact.fact.aliases().front();
    const uint32_t value = read_value(*json, spot.fact.kind, warnings_);
    const Json* earlier = origins.try_emplace(member, json).first->second;
    uint32_t& claimed =
        claims.facts.try_emplace(member, Claims::Claim{spot.fact, value}).first->second.value;
    if (json->is(Json::Kind::array)) {
      claimed |= value;
    } else if (claimed != value) {
      json->refuse('"' + json->key() + "\" is " + json->text() + " here but " + earlier->text() +
                   " at " + earlier->place() + "; a device reports one value in both structs");
    }
  }
}

}  // namespace downshift::plan
