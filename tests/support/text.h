#pragma once

#include <map>
#include <string>
#include <string_view>

namespace downshift::test {

// Replaces each ${name} in `pattern`. Throws on a name that has no value.
std::string substitute(std::string_view pattern, const std::map<std::string, std::string>& values);

// Replaces every occurrence of `old`.
std::string replace_all(std::string text, std::string_view old, std::string_view with);

size_t count_occurrences(std::string_view text, std::string_view part);

}  // namespace downshift::test
