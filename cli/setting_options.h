#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/settings/sources.h"

// The layer's settings as command-line options.
namespace downshift::cli {

struct SettingOption {
  std::string flag;
  std::string value_name;  // Empty for a boolean. One that ends in ",..." may be repeated.
  std::string help;
  std::function<void(plan::Source&, const std::string& value)> store;
};

std::vector<SettingOption> setting_options();

// As in "--force-lower" for "force_lower".
std::string flag_for(std::string_view setting);

// As the value of a list: no item. Unlike an empty value, it also overrides the settings file.
inline constexpr const char* empty_list = ",";

// `options` with another value for one setting. An empty one also takes away the environment's.
plan::Source with(plan::Source options, const std::string& name, const std::string& value);

}  // namespace downshift::cli
