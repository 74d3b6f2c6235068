#include "plan/settings/settings.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/hash.h"
#include "base/text.h"
#include "passes/quirks/table.h"
#include "plan/device/fact.h"
#include "plan/profile/presets.h"

namespace downshift::plan {
namespace {

// Lists of choices are in the order of their enums, so a choice's position is its value.
constexpr auto log_levels = std::to_array<Choice>({
    {"off", "Nothing"},
    {"error", "Calls that the layer fails"},
    {"warning", "Also what the layer could not do, or did not understand"},
    {"info", "Also each device's plan and each rewritten shader"},
    {"debug", "Also each shader that is left alone"},
});

constexpr auto subgroup_sizes = std::to_array<Choice>({
    {"native", "The driver's own"},
    {"1", "1 lane"},
    {"2", "2 lanes"},
    {"4", "4 lanes"},
    {"8", "8 lanes"},
    {"16", "16 lanes"},
    {"32", "32 lanes"},
    {"64", "64 lanes"},
    {"128", "128 lanes"},
});

std::vector<Choice> skipped_size_choices() {
  std::vector<Choice> choices(subgroup_sizes.begin(), subgroup_sizes.end());
  choices.front() = {"presented", "The size that the other shaders get"};
  return choices;
}

constexpr auto imitations = std::to_array<Choice>({
    {"shaders", "Subgroups, types, draw parameters and compute limits"},
    {"all", "Every feature, extension, limit and format, and its version, name and ids"},
});

std::vector<Choice> feature_choices(std::string_view description) {
  std::vector<Choice> choices(feature_names.size());
  std::ranges::transform(feature_names, choices.begin(), [&](const NamedFeature& named) {
    return Choice{named.name, description};
  });
  return choices;
}

std::vector<Choice> pass_choices() {
  std::vector<Choice> choices(opt_in_passes.size());
  std::ranges::transform(opt_in_passes, choices.begin(),
                         [](const OptInPass& pass) { return Choice{pass.name, pass.summary}; });
  return choices;
}

std::vector<Choice> check_choices() {
  std::vector<Choice> choices(check_rows.size());
  std::ranges::transform(check_rows, choices.begin(),
                         [](const CheckRow& check) { return Choice{check.name, check.summary}; });
  choices.push_back({"all", "Every check that reports, which leaves out poison"});
  return choices;
}

std::vector<Choice> quirk_choices() {
  std::vector<Choice> choices;
  for (const passes::quirks::Row& row : passes::quirks::table()) {
    choices.push_back({row.name, row.summary});
  }
  choices.push_back({"all", "Every quirk"});
  choices.push_back({"none", "No quirk, not even those of the device that is imitated"});
  return choices;
}

size_t find_choice(const SettingRow& row, std::string_view text) {
  const std::vector<std::string_view> names = row.choice_names();
  const std::string word = base::to_lower(base::trim(text));
  const auto found = std::ranges::find(names, word);
  if (found == names.end()) {
    throw SettingError("'" + std::string(text) + "' is not a valid value for " +
                       std::string(row.name) + "; the nearest is " +
                       std::string(base::nearest(word, names)) +
                       ". Valid values: " + base::join(names, ", "));
  }
  return static_cast<size_t>(found - names.begin());
}

constexpr std::string_view list_separators = ",;: \t\r\n\"'";

// `none` lets a source override another's list, which an empty value does not.
std::vector<std::string_view> items_of(std::string_view list) {
  std::vector<std::string_view> items = base::split(list, list_separators);
  std::erase_if(items, [](std::string_view item) { return base::to_lower(item) == "none"; });
  return items;
}

// One overload for each type that a member of Settings can have.
template <typename Enum>
void parse(const SettingRow& row, std::string_view text, EnumSet<Enum>& value) {
  value = {};
  for (const std::string_view item : items_of(text)) {
    value.insert(static_cast<Enum>(find_choice(row, item)));
  }
}

// Whatever looks like a number is taken for a hash, so that a mistyped one does not pass for a
// name.
std::optional<std::string> as_hash(const SettingRow& row, std::string_view word) {
  constexpr size_t fewest_digits = 8;
  std::string hash = base::to_lower(base::trim(word));
  hash.erase(0, hash.starts_with("0x") ? 2 : 0);
  const size_t digits = std::min(hash.size(), hash.find_first_not_of("0123456789abcdef"));
  if (digits < fewest_digits && hash.find_first_not_of("0123456789") != std::string::npos) {
    return std::nullopt;
  }
  if (!base::is_shader_hash(hash)) {
    throw SettingError("'" + std::string(word) + "' is not a valid value for " +
                       std::string(row.name) +
                       ". A hash is 16 hexadecimal digits, as in the log or a dump's file names. "
                       "For a name that looks like one, put * before it");
  }
  return hash;
}

// A name may hold spaces and colons, so those separate only hashes.
void parse(const SettingRow& row, std::string_view text, ShaderHashes& value) {
  for (const std::string_view item : base::split(text, ",;\r\n\"")) {
    const std::vector<std::string_view> words = base::split(base::trim(item), list_separators);
    if (std::ranges::all_of(
            words, [&](std::string_view word) { return as_hash(row, word).has_value(); })) {
      for (const std::string_view word : words) {
        value.insert(as_hash(row, word).value_or(""));
      }
    } else if (!items_of(item).empty()) {
      value.emplace(base::trim(item));
    }
  }
}

void parse(const SettingRow& /*row*/, std::string_view path, std::vector<Suppression>& value) {
  if (!path.empty()) {
    value = read_suppressions(std::string(path));
  }
}

void parse(const SettingRow& row, std::string_view text, LogLevel& value) {
  value = static_cast<LogLevel>(find_choice(row, text));
}

void parse(const SettingRow& row, std::string_view text, std::optional<uint32_t>& subgroup_size) {
  const size_t choice = find_choice(row, text);
  subgroup_size = choice == 0 ? std::nullopt : std::optional(1U << (choice - 1));
}

void parse(const SettingRow& row, std::string_view text, Imitation& value) {
  value = static_cast<Imitation>(find_choice(row, text));
}

void parse(const SettingRow& row, std::string_view text, bool& value) {
  const std::string word = base::to_lower(base::trim(text));
  if (word == "true" || word == "on" || word == "yes") {
    value = true;
  } else if (word == "false" || word == "off" || word == "no") {
    value = false;
  } else if (!word.empty() && word.find_first_not_of("0123456789") == std::string::npos) {
    value = word.find_first_not_of('0') != std::string::npos;
  } else {
    throw SettingError("'" + std::string(text) + "' is not a valid value for " +
                       std::string(row.name) +
                       ". Valid values: true, false, on, off, yes, no, 1, 0");
  }
}

void parse(const SettingRow& /*row*/, std::string_view text, std::string& value) {
  value = text;
}

template <auto member>
void assign_to(Settings& settings, const SettingRow& row, std::string_view text) {
  parse(row, text, settings.*member);
}

std::vector<Choice> force_lower_choices() {
  std::vector<Choice> choices = feature_choices("Emulate this feature");
  choices.push_back({"all", "Emulate every feature"});
  return choices;
}

void assign_force_lower(Settings& settings, const SettingRow& row, std::string_view text) {
  parse(row, text, settings.force_lower);
  if (settings.force_lower.contains(static_cast<Feature>(feature_names.size()))) {
    settings.force_lower = all_features;
  }
}

// Downshift's own names in the order of their enum, and then Vulkan's.
std::vector<std::string_view> names_to_hide(const SettingRow& row) {
  std::vector<std::string_view> names = row.choice_names();
  std::ranges::copy(device_extensions(), std::back_inserter(names));
  for (const Fact& fact : all_facts()) {
    if (fact.is_feature()) {
      names.push_back(name_of(fact));
    }
  }
  return names;
}

void assign_hide(Settings& settings, const SettingRow& row, std::string_view text) {
  const std::vector<std::string_view> names = names_to_hide(row);
  for (const std::string_view item : items_of(text)) {
    const std::string word = base::to_lower(item);
    const auto found = std::ranges::find(names, word, base::to_lower);
    if (found == names.end()) {
      const auto distance = [&](std::string_view name) {
        return base::edit_distance(word, base::to_lower(name));
      };
      throw SettingError("'" + std::string(item) +
                         "' is not a valid value for hide; the nearest is " +
                         std::string(std::ranges::min(names, {}, distance)) +
                         ". Valid values: " + base::join(row.choice_names(), ", ") +
                         ", and the names of Vulkan's device features and extensions");
    }
    if (const auto index = static_cast<size_t>(found - names.begin()); index < row.choices.size()) {
      settings.hide.insert(static_cast<Feature>(index));
    } else {
      settings.hidden_names.insert(*found);
    }
  }
}

void assign_checks(Settings& settings, const SettingRow& row, std::string_view text) {
  parse(row, text, settings.checks);
  constexpr auto all = static_cast<Check>(check_rows.size());
  if (settings.checks.contains(all)) {
    settings.checks = (settings.checks - CheckSet{all}) | reporting_checks;
  }
}

void assign_quirks(Settings& settings, const SettingRow& row, std::string_view text) {
  settings.quirks.reset();
  for (const std::string_view item : base::split(text, list_separators)) {
    const std::string_view name = row.choices[find_choice(row, item)].name;
    QuirkSet quirks = settings.quirks.value_or(QuirkSet());
    for (const passes::quirks::Row& quirk : passes::quirks::table()) {
      if (name == quirk.name || name == "all") {
        quirks.insert(quirk.quirk);
      }
    }
    settings.quirks = quirks;
  }
}

void assign_mediump_sites(Settings& settings, const SettingRow& /*row*/, std::string_view text) {
  const std::vector<std::string_view> items = base::split(text, list_separators);
  settings.mediump_sites.assign(items.begin(), items.end());
}

void assign_workgroup_memory(Settings& settings, const SettingRow& row, std::string_view text) {
  const std::string word = base::to_lower(base::trim(text));
  if (word == row.default_value) {
    settings.workgroup_memory.reset();
    return;
  }
  uint32_t number = 0;
  const char* end = std::from_chars(word.data(), word.data() + word.size(), number).ptr;
  const std::string_view unit = base::trim(end);
  const bool is_kib = unit == "k" || unit == "kb" || unit == "kib";
  const uint64_t bytes = uint64_t{number} * (is_kib ? 1024 : 1);
  if (bytes == 0 || bytes > most_workgroup_memory || !(is_kib || unit.empty())) {
    throw SettingError("'" + std::string(text) + "' is not a valid value for " +
                       std::string(row.name) + ". Valid values: native, or from 1 to " +
                       std::to_string(most_workgroup_memory) + " bytes, written as 49152 or 48KiB");
  }
  settings.workgroup_memory = static_cast<uint32_t>(bytes);
}

void assign_passes(Settings& settings, const SettingRow& row, std::string_view text) {
  parse(row, text, settings.passes);
  for (const auto& [one, other] : opposed_passes) {
    if (settings.passes.contains_all({one, other})) {
      throw SettingError("the passes " + std::string(name_of(one)) + " and " +
                         std::string(name_of(other)) + " undo each other; name only one of them");
    }
  }
}

}  // namespace

std::string_view name_of(LogLevel level) {
  return log_levels.at(static_cast<size_t>(level)).name;
}

bool SettingRow::is_path(std::string_view value) const {
  return type == SettingType::file || type == SettingType::folder ||
         (type == SettingType::profile && find_preset(value) == nullptr);
}

std::vector<std::string_view> SettingRow::choice_names() const {
  std::vector<std::string_view> names(choices.size());
  std::ranges::transform(choices, names.begin(), &Choice::name);
  return names;
}

std::vector<SettingRow> settings_table() {
  return {
      {.name = "force_lower",
       .label = "Force lowering",
       .description = "Features to emulate even though the driver has them",
       .type = SettingType::list,
       .choices = force_lower_choices(),
       .assign = assign_force_lower},
      {.name = "hide",
       .label = "Hide",
       .description = "Features that the application must not see. Any Vulkan feature or extension "
                      "can be named too",
       .type = SettingType::list,
       .choices = feature_choices("Hide this feature"),
       .assign = assign_hide},
      {.name = "passes",
       .label = "Opt-in passes",
       .description = "Rewrites to run whatever the driver has, to step around a fault of it",
       .type = SettingType::list,
       .choices = pass_choices(),
       .assign = assign_passes},
      {.name = "subgroup_size",
       .label = "Subgroup size",
       .description = "Report this subgroup size, and run shaders with it",
       .type = SettingType::choice,
       .choices = {subgroup_sizes.begin(), subgroup_sizes.end()},
       .default_value = "native",
       .assign = assign_to<&Settings::subgroup_size>},
      {.name = "workgroup_memory",
       .label = "Workgroup memory",
       .description = "Present this many bytes of workgroup memory, up to 131072, and hold compute "
                      "shaders to them",
       .type = SettingType::text,
       .default_value = "native",
       .assign = assign_workgroup_memory},
      {.name = "profile",
       .label = "Device profile",
       .description =
           "Behave as this device: one of `downshift presets`, or a Vulkan Profiles file",
       .type = SettingType::profile,
       .assign = assign_to<&Settings::profile>},
      {.name = "profile_name",
       .label = "Profile name",
       .description = "Which profile to take from a file that has several",
       .type = SettingType::text,
       .assign = assign_to<&Settings::profile_name>},
      {.name = "imitate",
       .label = "Imitate",
       .description = "How much of the profile's device to present and enforce",
       .type = SettingType::choice,
       .choices = {imitations.begin(), imitations.end()},
       .default_value = "shaders",
       .assign = assign_to<&Settings::imitate>},
      {.name = "checks",
       .label = "Checks",
       .description = "Rewrites that make a shader's own mistakes show",
       .type = SettingType::list,
       .choices = check_choices(),
       .assign = assign_checks},
      {.name = "suppressions",
       .label = "Suppressions",
       .description = "Leave out the findings that this file names by check, file, line or shader",
       .type = SettingType::file,
       .assign = assign_to<&Settings::suppressions>,
       .is_input = true},
      {.name = "quirks",
       .label = "Quirks",
       .description = "Freedoms that Vulkan gives a driver, to be used as other GPUs use them",
       .type = SettingType::list,
       .choices = quirk_choices(),
       .assign = assign_quirks},
      {.name = "mediump_sites",
       .label = "Mediump sites",
       .description = "Confine the quirk mediump to these variable names, line numbers and %ids",
       .type = SettingType::list,
       .assign = assign_mediump_sites},
      {.name = "only_shaders",
       .label = "Only shaders",
       .description =
           "Apply force_lower, passes, checks and quirks only to the shaders with these hashes "
           "or debug names",
       .type = SettingType::list,
       .assign = assign_to<&Settings::only_shaders>},
      {.name = "skip_shaders",
       .label = "Skip shaders",
       .description =
           "Do not apply force_lower, passes, checks and quirks to the shaders with these "
           "hashes or debug names",
       .type = SettingType::list,
       .assign = assign_to<&Settings::skip_shaders>},
      {.name = "resize_selected_only",
       .label = "Resize selected shaders only",
       .description = "Run the shaders that only_shaders and skip_shaders leave out at the "
                      "driver's subgroup size, whatever size is presented",
       .type = SettingType::boolean,
       .default_value = "false",
       .assign = assign_to<&Settings::resize_selected_only>},
      {.name = "skipped_subgroup_size",
       .label = "Subgroup size of skipped shaders",
       .description = "Run the shaders that only_shaders and skip_shaders leave out at this "
                      "subgroup size, whatever size is presented",
       .type = SettingType::choice,
       .choices = skipped_size_choices(),
       .default_value = "presented",
       .assign = assign_to<&Settings::skipped_subgroup_size>},
      {.name = "validate",
       .label = "Validate SPIR-V",
       .description = "Run the SPIR-V validator on each shader, before and after rewriting",
       .type = SettingType::boolean,
       .default_value = "false",
       .assign = assign_to<&Settings::validate>},
      {.name = "log_level",
       .label = "Log level",
       .description = "How much to log",
       .type = SettingType::choice,
       .choices = {log_levels.begin(), log_levels.end()},
       .default_value = "warning",
       .assign = assign_to<&Settings::log_level>},
      {.name = "log_file",
       .label = "Log file",
       .description = "Append the log to this file instead of writing it to stderr",
       .type = SettingType::file,
       .assign = assign_to<&Settings::log_file>},
      {.name = "log_findings",
       .label = "Log findings",
       .description = "Write findings to the log, as well as to the messenger and the report",
       .type = SettingType::boolean,
       .default_value = "true",
       .assign = assign_to<&Settings::log_findings>},
      {.name = "dump_dir",
       .label = "Dump folder",
       .description = "Save every shader in this folder, before and after rewriting",
       .type = SettingType::folder,
       .assign = assign_to<&Settings::dump_dir>},
      {.name = "replace_dir",
       .label = "Replacement folder",
       .description = "Substitute the edited shaders in this folder, which are named as in a dump",
       .type = SettingType::folder,
       .assign = assign_to<&Settings::replace_dir>},
      {.name = "report_file",
       .label = "Report file",
       .description = "Append a line of JSON to this file for each plan, shader and finding",
       .type = SettingType::file,
       .assign = assign_to<&Settings::report_file>},
  };
}

}  // namespace downshift::plan
