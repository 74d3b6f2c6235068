#include "plan/profile/claims.h"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

#include "base/text.h"
#include "plan/device/fact_value.h"

namespace downshift::plan {
namespace {

constexpr std::array name_keys = {std::pair("deviceName", &ReportedNames::device),
                                  std::pair("driverName", &ReportedNames::driver),
                                  std::pair("driverInfo", &ReportedNames::driver_info)};

constexpr std::array layout_keys = {std::pair("pCopySrcLayouts", &CopyLayouts::source),
                                    std::pair("pCopyDstLayouts", &CopyLayouts::destination)};

// Files name a struct with the suffix that it had when they were written.
const StructInfo* find_struct_by_any_suffix(std::string_view name) {
  const std::string stem(
      name.substr(0, name.size() - (name.ends_with("KHR") || name.ends_with("EXT") ? 3 : 0)));
  for (const std::string& spelling : {std::string(name), stem, stem + "KHR", stem + "EXT"}) {
    if (const StructInfo* info = find_struct_info(spelling)) {
      return info;
    }
  }
  return nullptr;
}

// Null if the struct does not mention the member.
const Json* follow(const Json& structure, std::string_view path, const Fact& fact) {
  const Json* json = &structure;
  for (const std::string_view step : base::split(path, ".[]")) {
    // A report writes conformanceVersion as one string, which read_value() takes apart.
    if (json->is(Json::Kind::string) && index_in_conformance_version(step)) {
      return json;
    }
    const bool is_side = json->is(Json::Kind::array) && (step == "width" || step == "height");
    if (step.size() > 1 && !is_side) {
      json = json->find(step);
      if (!json) {
        return nullptr;
      }
      continue;
    }
    const size_t index = is_side ? size_t{step == "height"} : static_cast<size_t>(step[0] - '0');
    const std::string name(name_of(fact).substr(0, name_of(fact).find_first_of(".[")));
    const bool has_axes = base::to_lower(name).find("workgroup") != std::string::npos;
    if (json->items().size() != (has_axes ? 3 : 2)) {
      json->refuse('"' + name + "\" must have " +
                   (has_axes ? "three numbers, for x, y and z" : "two numbers"));
    }
    json = &json->items()[index];
  }
  return json;
}

void combine_formats(DeviceDescription& claims, const DeviceDescription& other, auto combine) {
  Formats formats;
  for (const auto& [format, available] : all_formats()) {
    formats[format] = combine(claims.features_of(format), other.features_of(format));
  }
  claims.set_formats(std::move(formats));
}

void read_formats(const Json& formats, ClaimReader& reader) {
  for (const Json& format : formats.members()) {
    // No driver is asked about a format that is newer than the registry.
    const std::optional<uint64_t> known = find_enumerant(EnumId::format, format.key());
    for (const Json& structure : known ? format.members() : std::span<const Json>()) {
      const Json* wrapped = structure.find("formatProperties");
      reader.read_format(static_cast<VkFormat>(*known), wrapped ? *wrapped : structure,
                         structure.key().starts_with("VkFormatProperties3")
                             ? EnumId::format_feature2
                             : EnumId::format_feature);
    }
  }
}

// Leaves out those that are newer than the registry.
std::vector<VkImageLayout> layouts_in(const Json& list) {
  std::vector<VkImageLayout> layouts;
  for (const Json& item : list.items()) {
    const std::optional<uint64_t> value = item.is(Json::Kind::number)
                                              ? read_number(item, INT32_MAX)
                                              : find_enumerant(EnumId::image_layout, item.text());
    if (value) {
      layouts.push_back(static_cast<VkImageLayout>(*value));
    }
  }
  return layouts;
}

bool names_a_vendor(const Json& block) {
  const Json* json = &block;
  for (const std::string_view key : {"properties", "VkPhysicalDeviceProperties", "vendorID"}) {
    json = json ? json->find(key) : nullptr;
  }
  return json != nullptr;
}

}  // namespace

void add_claims(DeviceDescription& claims, const DeviceDescription& more) {
  for (const Fact& fact : all_facts()) {
    if (more.states(fact)) {
      claims.set(fact, claims.states(fact) ? stronger(fact, claims.value(fact), more.value(fact))
                                           : more.value(fact));
    }
  }
  for (const Extension& extension : more.extensions()) {
    claims.add_extension(extension);
  }
  combine_formats(claims, more, std::bit_or());
  for (const auto& [key, name] : name_keys) {
    if ((claims.reported_names.*name).empty()) {
      claims.reported_names.*name = more.reported_names.*name;
    }
  }
  for (const auto& [key, list] : layout_keys) {
    std::ranges::copy(more.copy_layouts.*list, std::back_inserter(claims.copy_layouts.*list));
  }
}

void keep_common_claims(DeviceDescription& claims, const DeviceDescription& alternative) {
  for (const Fact& fact : all_facts()) {
    const uint64_t ours = claims.value(fact);
    const uint64_t theirs = alternative.value(fact);
    if (!alternative.states(fact) || (!is_ordered(fact) && ours != theirs)) {
      claims.forget(fact);
    } else if (claims.states(fact)) {
      claims.set(fact, weaker(fact, ours, theirs));
    }
  }
  for (const Extension& extension : std::vector(claims.extensions())) {
    if (!alternative.has_extension(extension.name)) {
      claims.remove_extension(extension.name);
    }
  }
  combine_formats(claims, alternative, std::bit_and());
}

ClaimReader::ClaimReader(const std::set<FactId>& shader_facts, ProfileWarnings& warnings,
                         bool is_dump)
    : shader_facts_(shader_facts), warnings_(warnings), is_dump_(is_dump), claims_("", 0) {
  claims_.forget(facts::api_version);
}

void ClaimReader::read_struct(std::string_view name, const Json& json) {
  // Vulkan 1.0's structs are the one member of those that wrap them.
  const bool is_wrapped =
      name == "VkPhysicalDeviceFeatures" || name == "VkPhysicalDeviceProperties";
  const StructInfo* info =
      is_wrapped ? find_struct_info(std::string(name) + "2") : find_struct_by_any_suffix(name);
  if (!info) {
    return;
  }
  for (const Member* member : members_of(info->type)) {
    read_fact(member->fact, json, member->path.substr(is_wrapped ? member->path.find('.') : 0));
  }
  tolerate([&] {
    const Json* inner = json.find("properties");
    for (const Json& member : (inner ? *inner : json).members()) {
      read_text_or_list(member.key(), member);
    }
  });
}

void ClaimReader::read_fact(const Fact& fact, const Json& json, std::string_view path) {
  const auto read = [&](Warnings& warnings) {
    if (const Json* number = follow(json, path, fact)) {
      claim(fact, *number, warnings);
    }
  };
  if (shader_facts_.contains(fact.id())) {
    read(warnings_.of_shader_facts);
  } else if (fact.info().order != Order::drivers_own) {
    tolerate([&] { read(warnings_.of_the_rest); });
  }
}

void ClaimReader::claim(const Fact& fact, const Json& json, Warnings& warnings) {
  const uint64_t value = read_value(json, fact, warnings);
  const auto [origin, is_first] = origins_.try_emplace(fact.id(), &json);
  const uint64_t earlier = claims_.value(fact);
  // A requirement may spread its flags over the structs.
  if (is_first || value == earlier || (json.is(Json::Kind::array) && !is_dump_)) {
    claims_.set(fact, value | earlier);
    return;
  }
  claims_.set(fact, weaker(fact, earlier, value));
  warnings.insert(json.place() + ": \"" + std::string(name_of(fact)) + "\" is " +
                  describe_value(fact, value) + " here but " + describe_value(fact, earlier) +
                  " at " + origin->second->place() +
                  (is_ordered(fact) ? "; the weaker is taken" : "; that one is taken"));
}

void ClaimReader::read_text_or_list(std::string_view key, const Json& value) {
  for (const auto& [known, name] : name_keys) {
    if (key == known && value.is(Json::Kind::string) && !value.text().empty()) {
      claims_.reported_names.*name = value.text();
    }
  }
  for (const auto& [known, list] : layout_keys) {
    if (key == known && value.is(Json::Kind::array)) {
      claims_.copy_layouts.*list = layouts_in(value);
    }
  }
}

void ClaimReader::read_extension(const std::string& name, const Json* version) {
  if (is_instance_extension(name)) {
    return;
  }
  Extension extension{name};
  tolerate([&] { extension.version = version ? static_cast<uint32_t>(read_number(*version)) : 1; });
  claims_.add_extension(extension);
}

void ClaimReader::read_format(VkFormat format, const Json& features, EnumId flags) {
  const auto read = [&](std::string_view key) {
    const Json* json = features.find(key);
    return json ? read_flags(*json, flags, warnings_.of_the_rest) : 0;
  };
  formats_[format] =
      formats_[format] | FormatFeatures{read("linearTilingFeatures"), read("optimalTilingFeatures"),
                                        read("bufferFeatures")};
}

DeviceDescription ClaimReader::finish() {
  claims_.set_formats(std::move(formats_));
  return std::move(claims_);
}

DeviceDescription read_block(const Json& block, const std::set<FactId>& shader_facts,
                             ProfileWarnings& warnings) {
  ClaimReader reader(shader_facts, warnings, names_a_vendor(block));
  const auto members_under = [&](std::string_view key) {
    const Json* section = block.find(key);
    return section ? section->members() : std::span<const Json>();
  };
  for (const std::string_view section : {"features", "properties"}) {
    for (const Json& structure : members_under(section)) {
      reader.read_struct(structure.key(), structure);
    }
  }
  for (const Json& extension : members_under("extensions")) {
    if (!extension.is(Json::Kind::null)) {
      reader.read_extension(extension.key(), &extension);
    }
  }
  reader.tolerate([&] {
    if (const Json* formats = block.find("formats")) {
      read_formats(*formats, reader);
    }
  });
  return reader.finish();
}

}  // namespace downshift::plan
