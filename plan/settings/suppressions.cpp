#include "plan/settings/suppressions.h"

#include <algorithm>
#include <charconv>
#include <memory>
#include <system_error>

#include "base/platform.h"
#include "base/text.h"
#include "plan/settings/settings.h"

namespace downshift::plan {
namespace {

constexpr size_t max_suppressions_bytes = size_t{1} << 20;

Check reporting_check_named(std::string_view text) {
  std::vector<std::string_view> names;
  for (size_t index = 0; index < check_rows.size(); ++index) {
    const auto check = static_cast<Check>(index);
    if (!reporting_checks.contains(check)) {
      continue;
    }
    if (base::to_lower(text) == name_of(check)) {
      return check;
    }
    names.push_back(name_of(check));
  }
  throw SettingError("'" + std::string(text) +
                     "' is not a check. Valid checks: " + base::join(names, ", "));
}

void parse_line_range(std::string_view text, Suppression& suppression) {
  const char* end = std::to_address(text.end());
  auto read = std::from_chars(std::to_address(text.begin()), end, suppression.first_line);
  suppression.last_line = suppression.first_line;
  if (read.ptr != end && *read.ptr == '-') {
    read = std::from_chars(read.ptr + 1, end, suppression.last_line);
  }
  if (read.ec != std::errc() || read.ptr != end || suppression.first_line == 0 ||
      suppression.last_line < suppression.first_line) {
    throw SettingError("'" + std::string(text) +
                       "' is not a line such as 42, or a range such as 40-45");
  }
}

// Takes a word, or anything between quotes, off the front of `rest`.
std::string_view take_value(std::string_view& rest) {
  rest = base::trim(rest);
  const bool is_quoted = rest.starts_with('"') || rest.starts_with('\'');
  const size_t end = is_quoted ? rest.find(rest.front(), 1) : rest.find_first_of(" \t#");
  if (is_quoted && end == std::string_view::npos) {
    throw SettingError("a quote is never closed");
  }
  const std::string_view value = is_quoted ? rest.substr(1, end - 1) : rest.substr(0, end);
  rest = base::trim(rest.substr(value.size() + (is_quoted ? 2 : 0)));
  return value;
}

Suppression parse_suppression(std::string_view rest) {
  Suppression suppression;
  std::set<std::string> seen;
  while (!rest.empty() && !rest.starts_with('#')) {
    const size_t equals = rest.find('=');
    const std::string field = base::to_lower(base::trim(rest.substr(0, equals)));
    rest.remove_prefix(std::min(rest.size() - 1, equals) + 1);
    const std::string_view value = take_value(rest);
    if (!seen.insert(field).second) {
      throw SettingError(field + " is given twice; give each its own line");
    }
    if (field == "check") {
      suppression.check = reporting_check_named(value);
    } else if (field == "line") {
      parse_line_range(value, suppression);
    } else if ((field == "file" || field == "shader") && !value.empty()) {
      (field == "file" ? suppression.file : suppression.shader) = value;
    } else {
      throw SettingError("cannot read '" + field +
                         "'. A line has any of check=NAME file=PATH line=N shader=HASH_OR_NAME");
    }
  }
  std::ranges::replace(suppression.file, '\\', '/');
  return suppression;
}

}  // namespace

bool Suppression::covers_shader(Check found_by, std::string_view hash,
                                std::span<const std::string> names) const {
  const auto is_named = [&](const std::string& name) { return base::matches(shader, name); };
  const std::string lower = base::to_lower(shader);
  return check.value_or(found_by) == found_by &&
         (shader.empty() || lower == hash || lower == "0x" + std::string(hash) ||
          std::ranges::any_of(names, is_named));
}

bool Suppression::covers_line(std::string path, uint32_t line) const {
  std::ranges::replace(path, '\\', '/');  // The shader may have been compiled on Windows.
  return first_line <= line && line <= last_line &&
         (file.empty() || base::matches(file, path) || base::matches("*/" + file, path));
}

std::vector<Suppression> parse_suppressions(std::string_view text, const std::string& path) {
  if (text.find('\0') != std::string_view::npos) {
    throw SettingError(path + " is not UTF-8 text");
  }
  std::vector<Suppression> suppressions;
  size_t number = 0;
  for (const std::string_view whole_line : base::lines_of(text)) {
    ++number;
    const std::string_view line = base::trim(whole_line);
    try {
      if (!line.empty() && !line.starts_with('#')) {
        suppressions.push_back(parse_suppression(line));
      }
    } catch (const SettingError& error) {
      throw SettingError(path + ":" + std::to_string(number) + ": " + error.what());
    }
  }
  return suppressions;
}

std::vector<Suppression> read_suppressions(const std::string& path) try {
  const std::string text = base::read_file(path, max_suppressions_bytes + 1);
  if (text.size() > max_suppressions_bytes) {
    throw SettingError(path + " is larger than 1 MiB");
  }
  return parse_suppressions(text, path);
} catch (const std::system_error& error) {
  throw SettingError(error.what());
}

}  // namespace downshift::plan
