#include "cli/setting_options.h"

#include <algorithm>

#include "base/text.h"

namespace downshift::cli {
namespace {

std::string value_name_of(const plan::SettingRow& row) {
  switch (row.type) {
    case plan::SettingType::boolean:
      return "";
    case plan::SettingType::list:
      return row.choices.empty() ? "SHADER,..." : "NAME,...";
    case plan::SettingType::file:
    case plan::SettingType::folder:
      return "PATH";
    case plan::SettingType::profile:
      return "PRESET|FILE";
    default:
      return "VALUE";
  }
}

SettingOption option_for(const plan::SettingRow& row) {
  const std::string flag = flag_for(row.name);
  std::string help(row.description);
  if (!row.choices.empty()) {
    help += ": " + base::join(row.choice_names(), ", ");
  }
  return {flag, value_name_of(row), help,
          [flag, name = std::string(row.name)](plan::Source& source, const std::string& value) {
            source.assignments.push_back({name, value, flag});
            source.spelling = plan::Spelling::option;
          }};
}

}  // namespace

std::vector<SettingOption> setting_options() {
  std::vector<SettingOption> options;
  std::ranges::transform(plan::settings_table(), std::back_inserter(options), option_for);
  options.push_back({"--as", "PRESET|FILE",
                     "Be the whole of this device: --profile with --imitate all",
                     [](plan::Source& source, const std::string& value) {
                       source.assignments.push_back({"profile", value, "--as"});
                       source.assignments.push_back({"imitate", "all", "--as"});
                     }});
  return options;
}

std::string flag_for(std::string_view setting) {
  std::string flag = "--" + std::string(setting);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

plan::Source with(plan::Source options, const std::string& name, const std::string& value) {
  std::erase_if(options.assignments, [&](const auto& option) { return option.name == name; });
  options.assignments.push_back({name, value, flag_for(name)});
  options.spelling = plan::Spelling::option;
  return options;
}

}  // namespace downshift::cli
