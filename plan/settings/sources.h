#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/platform.h"
#include "plan/settings/settings.h"

// Where settings come from, and which wins. All of these may throw SettingError.
namespace downshift::plan {

inline constexpr std::string_view file_key_prefix = "downshift_lowering.";

// The spelling that beats all others.
std::string environment_variable_for(std::string_view setting);

struct Assignment {
  std::string name;  // Of a row of the settings table.
  std::string value;
  std::string origin;  // Where the user would go to change it.
};

struct Source {
  std::vector<Assignment> assignments;  // The first for each setting wins.
  std::vector<std::string> warnings;
  Spelling spelling = Spelling::setting;

  // Takes `prefix` + name if it is a setting in any letter case, and otherwise warns.
  void add(std::string_view prefix, std::string_view key, std::string value, std::string origin);
};

Source from_environment(const base::Environment& environment);
// Parses the text of a vk_layer_settings.txt. `path` is for messages.
Source from_file_text(std::string_view text, const std::string& path);
// Reads the first settings file in Khronos's search order.
Source from_file(const base::Environment& environment);
// Reads the VkLayerSettingsCreateInfoEXT structs in an instance's pNext chain.
Source from_create_info(const void* chain);

struct Resolved {
  Settings settings;
  std::vector<std::string> warnings;
};

// Gives each setting its first value that is not empty, and loads the profile.
Resolved resolve(std::span<const Source> sources);

}  // namespace downshift::plan
