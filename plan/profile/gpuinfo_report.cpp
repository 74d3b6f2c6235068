#include "plan/profile/gpuinfo_report.h"

#include <algorithm>

namespace downshift::plan {
namespace {

std::span<const Json> items_under(const Json* object, std::string_view key) {
  const Json* array = object ? object->find(key) : nullptr;
  return array ? array->items() : std::span<const Json>();
}

std::string_view text_under(const Json& object, std::string_view key) {
  const Json* member = object.find(key);
  return member ? std::string_view(member->text()) : "";
}

bool comes_with(const Member& member, std::optional<uint16_t> extension) {
  return std::ranges::any_of(
      find_struct_info(member.structure)->available.clauses(), [&](const Clause& clause) {
        return std::ranges::any_of(clause.terms(), [&](const Term& term) {
          return term.kind == Term::Kind::extension && term.index == extension;
        });
      });
}

// A report has one flat list for all extensions: {"extension": ..., "name": ..., "value": ...}.
void read_extended(const Json* extended, ClaimReader& reader) {
  std::multimap<std::string_view, const Member*> members;  // By the first step of their path.
  for (const Fact& fact : all_facts()) {
    for (const Member& alias : fact.aliases()) {
      members.emplace(alias.path.substr(0, alias.path.find_first_of(".[")), &alias);
    }
  }
  for (const auto& [list, value_key] :
       {std::pair("devicefeatures2", "supported"), std::pair("deviceproperties2", "value")}) {
    for (const Json& entry : items_under(extended, list)) {
      const std::string_view name = text_under(entry, "name");
      const Json* value = entry.find(value_key);
      if (!value) {
        continue;
      }
      reader.tolerate([&] { reader.read_text_or_list(name, *value); });
      const std::optional<uint16_t> extension = index_of_extension(text_under(entry, "extension"));
      const auto [first, last] = members.equal_range(name);
      for (const auto& [key, member] : std::ranges::subrange(first, last)) {
        if (comes_with(*member, extension)) {
          reader.read_fact(member->fact, *value, member->path.substr(name.size()));
        }
      }
    }
  }
}

// Each is a pair of a VkFormat and its features.
void read_format_pairs(const Json& file, ClaimReader& reader) {
  for (const Json& pair : items_under(&file, "formats")) {
    if (pair.items().size() != 2) {
      pair.refuse_as_not("a format and its features");
    }
    reader.read_format(static_cast<VkFormat>(read_number(pair.items()[0], INT32_MAX)),
                       pair.items()[1], EnumId::format_feature2);
  }
}

}  // namespace

bool is_gpuinfo_report(const Json& file) {
  const Json* properties = file.find("properties");
  return properties != nullptr && properties->is(Json::Kind::object) &&
         properties->find("apiVersion") != nullptr && file.find("capabilities") == nullptr;
}

DeviceDescription read_gpuinfo_report(const Json& file, const std::set<FactId>& shader_facts,
                                      ProfileWarnings& warnings) {
  ClaimReader reader(shader_facts, warnings, true);
  const auto read_struct = [&](const Json* parent, std::string_view key, const std::string& name) {
    if (const Json* json = parent ? parent->find(key) : nullptr) {
      reader.read_struct("VkPhysicalDevice" + name, *json);
    }
  };
  read_struct(&file, "features", "Features");
  read_struct(&file, "properties", "Properties");
  read_struct(file.find("properties"), "subgroupProperties", "SubgroupProperties");
  for (const Json& section : file.members()) {
    if (section.key().starts_with("core")) {
      read_struct(&section, "features", "Vulkan" + section.key().substr(4) + "Features");
      read_struct(&section, "properties", "Vulkan" + section.key().substr(4) + "Properties");
    }
  }
  read_extended(file.find("extended"), reader);
  for (const Json& extension : items_under(&file, "extensions")) {
    reader.read_extension(std::string(text_under(extension, "extensionName")),
                          extension.find("specVersion"));
  }
  reader.tolerate([&] { read_format_pairs(file, reader); });
  return reader.finish();
}

}  // namespace downshift::plan
