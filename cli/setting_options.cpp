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
  options = without(std::move(options), name);
  options.assignments.push_back({name, value, flag_for(name)});
  options.spelling = plan::Spelling::option;
  return options;
}

plan::Source without(plan::Source options, const std::string& name) {
  std::erase_if(options.assignments, [&](const auto& option) { return option.name == name; });
  return options;
}

plan::Source without_profile(plan::Source options) {
  for (const plan::SettingRow& row : plan::settings_table()) {
    if (row.name.starts_with("profile") || row.name == "imitate") {
      options = with(options, std::string(row.name), "");
    }
  }
  return options;
}

std::optional<std::string> value_in(const plan::Source& options, const std::string& name) {
  const auto option = std::ranges::find(options.assignments, name, &plan::Assignment::name);
  return option == options.assignments.end() ? std::nullopt : std::optional(option->value);
}

std::vector<std::string> chosen_items(const plan::Settings& settings, std::string_view name) {
  const std::map<std::string_view, uint64_t> bits = {
      {"force_lower", settings.force_lower.bits()},
      {"passes", settings.passes.bits()},
      {"checks", settings.checks.bits()},
      {"quirks", settings.quirks.value_or(QuirkSet()).bits()}};
  // A setting's choices are in the order of its enum.
  const std::vector<plan::SettingRow> table = plan::settings_table();
  const auto& choices = std::ranges::find(table, name, &plan::SettingRow::name)->choices;
  std::vector<std::string> items;
  for (size_t i = 0; i < choices.size() && i < 64; ++i) {
    if ((bits.at(name) >> i & 1) != 0) {
      items.emplace_back(choices[i].name);
    }
  }
  return items;
}

std::vector<std::string> as_arguments(const plan::Source& options) {
  const base::Environment environment = base::read_environment();
  const auto overrides_something = [&](const std::string& name) {
    return value_in(plan::from_environment(environment), name) ||
           value_in(plan::from_file(environment), name);
  };
  const std::vector<plan::SettingRow> table = plan::settings_table();
  std::vector<std::string> words;
  for (const auto& [name, value, origin] : options.assignments) {
    if (std::ranges::find(table, name, &plan::SettingRow::name)->type ==
        plan::SettingType::boolean) {
      words.push_back(flag_for(name) + (value == "true" ? "" : "=" + value));
    } else if (!value.empty() && (value != empty_list || overrides_something(name))) {
      words.insert(words.end(), {flag_for(name), value});
    }
  }
  return words;
}

}  // namespace downshift::cli
