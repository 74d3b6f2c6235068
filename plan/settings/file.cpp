// Finds and parses vk_layer_settings.txt.

#include <algorithm>
#include <optional>
#include <set>
#include <system_error>

#include "base/text.h"
#include "plan/settings/sources.h"

namespace downshift::plan {
namespace {

constexpr size_t max_file_bytes = size_t{1} << 20;
constexpr size_t nowhere = std::string_view::npos;

// Other layers keep their settings in the same file, so only near misses are taken for ours.
bool is_meant_for_us(std::string_view key) {
  const std::string lower_key = base::to_lower(key);
  const size_t dot = lower_key.find('.');
  if (dot == nowhere && std::ranges::count(settings_table(), lower_key, &SettingRow::name) != 0) {
    return true;
  }
  const std::string prefix = lower_key.substr(0, dot);
  return prefix.find("downshift") != nowhere ||
         base::edit_distance(prefix + ".", file_key_prefix) <= 3;
}

// Drops the comment, and the quotes if they enclose the whole value. Quotes protect a `#`.
std::string_view value_in(std::string_view text, const std::string& origin) {
  text = base::trim(text);
  if (!text.starts_with('"') && !text.starts_with('\'')) {
    return base::trim(text.substr(0, text.find('#')));
  }
  const size_t closing = text.find(text.front(), 1);
  if (closing == nowhere) {
    throw SettingError(origin + ": the quote before the value is never closed");
  }
  text = base::trim(text.substr(0, text.find('#', closing)));
  return closing + 1 == text.size() ? text.substr(1, closing - 1) : text;
}

std::string choose_file(const base::Environment& environment, std::vector<std::string>& warnings) {
  const std::string file_name = "vk_layer_settings.txt";
  std::optional<std::string> of_vkconfig;
  if (environment.contains("XDG_DATA_HOME") || environment.contains("HOME")) {
    const std::string data_home = environment.contains("XDG_DATA_HOME")
                                      ? environment.at("XDG_DATA_HOME")
                                      : environment.at("HOME") + "/.local/share";
    if (const std::string path = data_home + "/vulkan/settings.d/" + file_name;
        base::path_exists(path)) {
      of_vkconfig = path;
    }
  }

  if (const auto named = environment.find("VK_LAYER_SETTINGS_PATH"); named != environment.end()) {
    const std::string& path = named->second;
    if (of_vkconfig) {
      warnings.push_back("VK_LAYER_SETTINGS_PATH is ignored, because " + *of_vkconfig + " exists");
    } else if (base::path_exists(path)) {
      return base::is_folder(path) ? path + "/" + file_name : path;
    } else {
      warnings.push_back("VK_LAYER_SETTINGS_PATH is ignored, because " + path + " does not exist");
    }
  }
  return of_vkconfig.value_or(file_name);
}

// No shell has seen the file, but people write paths as if one had.
void expand_home(Source& source, const std::string& home) {
  for (Assignment& assignment : source.assignments) {
    if (assignment.value.starts_with("~/")) {
      assignment.value.replace(0, 1, home);
    }
  }
}

}  // namespace

Source from_file_text(std::string_view text, const std::string& path) {
  if (text.size() > max_file_bytes) {
    throw SettingError(path + ": too large for a settings file, which may have " +
                       std::to_string(max_file_bytes >> 20) + " MiB");
  }
  if (text.find('\0') != nowhere) {
    throw SettingError(path + ": this is not UTF-8 text; if it is UTF-16, save it again as UTF-8");
  }

  Source source;
  bool follows_our_setting = false;
  size_t number = 0;
  for (const std::string_view line : base::lines_of(text)) {
    ++number;
    const size_t key_end = line.find_first_of("=#");
    const std::string_view key = base::trim(line.substr(0, key_end));
    const bool has_value = key_end != nowhere && line[key_end] == '=';
    const bool is_ours = !key.empty() && is_meant_for_us(key);
    const std::string origin = path + ":" + std::to_string(number);
    if (is_ours && has_value) {
      const std::string_view value = value_in(line.substr(key_end + 1), origin);
      source.add(file_key_prefix, key, std::string(value), origin);
    } else if (!key.empty() && !has_value && (is_ours || follows_our_setting)) {
      source.warnings.push_back(origin + ": '" + std::string(key) +
                                "' is ignored; write each setting as key = value, on one line");
    }
    follows_our_setting = is_ours;
  }
  // In the file, the last line for a setting wins, even if it leaves the setting unset.
  std::ranges::reverse(source.assignments);
  std::set<std::string> seen;
  std::erase_if(source.assignments,
                [&](const Assignment& assignment) { return !seen.insert(assignment.name).second; });
  return source;
}

Source from_file(const base::Environment& environment) {
  Source source;
  const std::string path = choose_file(environment, source.warnings);
  if (!base::path_exists(path)) {
    return source;
  }
  try {
    const Source parsed = from_file_text(base::read_file(path, max_file_bytes + 1), path);
    source.assignments = parsed.assignments;
    source.warnings.insert(source.warnings.end(), parsed.warnings.begin(), parsed.warnings.end());
  } catch (const std::system_error& error) {
    throw SettingError(error.what());
  }
  if (environment.contains("HOME")) {
    expand_home(source, environment.at("HOME"));
  }
  return source;
}

}  // namespace downshift::plan
