#include "plan/settings/spelling.h"

#include <algorithm>

#include "plan/settings/sources.h"

namespace downshift::plan {
namespace {

std::string spelled(std::string_view quoted, Spelling spelling) {
  constexpr std::string_view equals = " = ";
  const size_t name_end = quoted.find(equals);
  std::string name(quoted.substr(0, name_end));
  if (std::ranges::count(settings_table(), name, &SettingRow::name) == 0) {
    return std::string(quoted);
  }
  const bool has_value = name_end != std::string_view::npos;
  const std::string value(has_value ? quoted.substr(name_end + equals.size()) : "");
  if (spelling == Spelling::variable) {
    return environment_variable_for(name) + (has_value ? "=" : "") + value;
  }
  std::ranges::replace(name, '_', '-');
  return "--" + name + (has_value && value != "true" ? " " + value : "");
}

}  // namespace

std::string respell(std::string_view text, Spelling spelling) {
  std::string result;
  while (spelling != Spelling::setting) {
    const size_t open = text.find('`');
    const size_t close = open == std::string_view::npos ? open : text.find('`', open + 1);
    if (close == std::string_view::npos) {
      break;
    }
    result.append(text.substr(0, open + 1))
        .append(spelled(text.substr(open + 1, close - open - 1), spelling))
        .push_back('`');
    text.remove_prefix(close + 1);
  }
  return result.append(text);
}

}  // namespace downshift::plan
