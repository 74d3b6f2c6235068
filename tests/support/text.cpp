#include "tests/support/text.h"

namespace downshift::test {

std::string substitute(std::string_view pattern, const std::map<std::string, std::string>& values) {
  std::string text;
  for (size_t start = pattern.find("${"); start != std::string_view::npos;
       start = pattern.find("${")) {
    const size_t end = pattern.find('}', start);
    text += pattern.substr(0, start);
    text += values.at(std::string(pattern.substr(start + 2, end - start - 2)));
    pattern.remove_prefix(end + 1);
  }
  return text.append(pattern);
}

std::string replace_all(std::string text, std::string_view old, std::string_view with) {
  for (size_t at = text.find(old); at != std::string::npos; at = text.find(old, at + with.size())) {
    text.replace(at, old.size(), with);
  }
  return text;
}

size_t count_occurrences(std::string_view text, std::string_view part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) {
    ++count;
  }
  return count;
}

}  // namespace downshift::test
