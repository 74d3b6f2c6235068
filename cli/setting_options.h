#pragma once

#include <functional>
#include <optional>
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
// `options`, leaving this setting to the environment and the settings file.
plan::Source without(plan::Source options, const std::string& name);
// `options` for the driver's own device.
plan::Source without_profile(plan::Source options);

std::optional<std::string> value_in(const plan::Source& options, const std::string& name);

// The items of `force_lower`, `passes`, `checks` or `quirks`.
std::vector<std::string> chosen_items(const plan::Settings& settings, std::string_view name);

// The options as the user would type them.
std::vector<std::string> as_arguments(const plan::Source& options);

}  // namespace downshift::cli
