#include "plan/settings/sources.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "base/text.h"
#include "plan/device/vulkan_structs.h"
#include "plan/profile/profile.h"

namespace downshift::plan {
namespace {

constexpr std::string_view short_prefix = "VK_DOWNSHIFT_";
constexpr std::string_view full_prefix = "VK_DOWNSHIFT_LOWERING_";
constexpr std::string_view vendorless_prefix = "VK_LOWERING_";

template <typename Value>
Value value_at(const VkLayerSettingEXT& setting, size_t index) {
  return static_cast<const Value*>(setting.pValues)[index];
}

std::string value_as_text(const VkLayerSettingEXT& setting, size_t index) {
  switch (setting.type) {
    case VK_LAYER_SETTING_TYPE_STRING_EXT: {
      const char* text = value_at<const char*>(setting, index);
      return text ? text : "";
    }
    case VK_LAYER_SETTING_TYPE_BOOL32_EXT:
      return value_at<VkBool32>(setting, index) == VK_FALSE ? "false" : "true";
    case VK_LAYER_SETTING_TYPE_INT32_EXT:
      return std::to_string(value_at<int32_t>(setting, index));
    case VK_LAYER_SETTING_TYPE_INT64_EXT:
      return std::to_string(value_at<int64_t>(setting, index));
    case VK_LAYER_SETTING_TYPE_UINT32_EXT:
      return std::to_string(value_at<uint32_t>(setting, index));
    case VK_LAYER_SETTING_TYPE_UINT64_EXT:
      return std::to_string(value_at<uint64_t>(setting, index));
    default:
      throw SettingError(std::string("VK_EXT_layer_settings: ") + setting.pSettingName +
                         " must be given as strings, booleans or integers");
  }
}

std::string values_as_text(const VkLayerSettingEXT& setting) {
  std::string text;
  for (size_t i = 0; i < setting.valueCount; ++i) {
    text += (i == 0 ? "" : ",") + value_as_text(setting, i);
  }
  return text;
}

void load_named_profile(Resolved& resolved) {
  Settings& settings = resolved.settings;
  if (settings.profile.empty()) {
    if (!settings.profile_name.empty()) {
      resolved.warnings.emplace_back("`profile_name` is ignored, because `profile` is not set");
    }
    if (settings.imitate == Imitation::all) {
      resolved.warnings.emplace_back("`imitate` is ignored, because `profile` is not set");
    }
    return;
  }
  settings.loaded_profile =
      std::make_shared<Profile>(load_profile(settings.profile, settings.profile_name));
  const Profile& profile = *settings.loaded_profile;
  const std::vector<std::string> warnings =
      settings.imitates_whole_device() ? abridged_warnings(profile) : profile.warnings;
  std::ranges::copy(warnings, std::back_inserter(resolved.warnings));
}

}  // namespace

std::string environment_variable_for(std::string_view setting) {
  return std::string(short_prefix) + base::to_upper(setting);
}

void Source::add(std::string_view prefix, std::string_view key, std::string value,
                 std::string origin) {
  const std::vector<SettingRow> table = settings_table();
  std::vector<std::string_view> names(table.size());
  std::ranges::transform(table, names.begin(), &SettingRow::name);

  const std::string lower_key = base::to_lower(key);
  const bool has_prefix = lower_key.starts_with(base::to_lower(prefix));
  std::string name = lower_key.substr(has_prefix ? prefix.size() : lower_key.rfind('.') + 1);
  if (has_prefix && std::ranges::count(names, name) != 0) {
    assignments.push_back({std::move(name), std::move(value), std::move(origin)});
    return;
  }
  const std::string_view suggestion = base::nearest(name, names);
  const bool is_variable = prefix.starts_with("VK_");
  warnings.push_back(origin + ": unknown setting '" + std::string(key) +
                     "' is ignored; the nearest is " + std::string(prefix) +
                     (is_variable ? base::to_upper(suggestion) : std::string(suggestion)));
}

Source from_environment(const base::Environment& environment) {
  // Khronos's last resort, a bare VK_<NAME>, is left out: every layer would share it.
  Source source = {.spelling = environment.contains(command_variable) ? Spelling::option
                                                                      : Spelling::variable};
  for (const std::string_view prefix : {short_prefix, full_prefix, vendorless_prefix}) {
    for (const auto& [variable, value] : environment) {
      const bool has_longer_prefix = prefix == short_prefix && variable.starts_with(full_prefix);
      if (variable.starts_with(prefix) && !has_longer_prefix) {
        source.add(prefix, variable, value, "environment variable " + variable);
      }
    }
  }
  return source;
}

Source from_create_info(const void* chain) {
  Source source;
  while (const auto* info = find_in_chain<VkLayerSettingsCreateInfoEXT>(chain)) {
    for (const VkLayerSettingEXT& setting : std::span(info->pSettings, info->settingCount)) {
      if (setting.pLayerName == layer_name) {
        source.add("", setting.pSettingName, values_as_text(setting), "VK_EXT_layer_settings");
      }
    }
    chain = info->pNext;
  }
  return source;
}

Resolved resolve(std::span<const Source> sources) {
  const std::vector<SettingRow> table = settings_table();
  Resolved resolved;
  std::set<std::string_view> assigned;
  for (const Source& source : sources) {
    resolved.warnings.insert(resolved.warnings.end(), source.warnings.begin(),
                             source.warnings.end());
    if (assigned.empty() && !source.assignments.empty()) {
      resolved.settings.spelling = source.spelling;
    }
    for (const Assignment& assignment : source.assignments) {
      if (base::trim(assignment.value).empty() || !assigned.insert(assignment.name).second) {
        continue;
      }
      const SettingRow& row = *std::ranges::find(table, assignment.name, &SettingRow::name);
      try {
        row.assign(resolved.settings, row, assignment.value);
      } catch (const SettingError& error) {
        throw SettingError(assignment.origin + ": " + error.what());
      }
    }
  }
  load_named_profile(resolved);
  if (resolved.settings.loaded_profile && !assigned.contains("imitate")) {
    resolved.warnings.emplace_back(
        "`profile` covers only shaders' facts: subgroups, types and compute limits. "
        "`imitate = all` covers the whole device, and `imitate = shaders` silences this");
  }
  return resolved;
}

}  // namespace downshift::plan
