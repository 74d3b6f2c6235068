#include "samples/sparse/lines.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <iterator>
#include <sstream>
#include <stdexcept>

namespace downshift::sparse {

Lines::Lines(std::string_view text, std::string file_name)
    : rest_(text), file_name_(std::move(file_name)) {
  if (constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
      rest_.starts_with(byte_order_mark)) {
    rest_.remove_prefix(byte_order_mark.size());
  }
}

Words Lines::next() {
  return next_before('%');
}

Words Lines::next_with_comments() {
  return next_before('\n');
}

void Lines::fail(const std::string& cause) const {
  throw std::runtime_error(file_name_ + ':' + std::to_string(std::max<size_t>(line_, 1)) + ": " +
                           cause);
}

Number Lines::number(const std::string& word) const {
  std::string digits = word;
  std::ranges::replace(digits, 'd', 'e');  // Fortran's exponent.
  char* end = nullptr;
  const Number value = std::strtold(digits.c_str(), &end);
  if (digits.find_first_not_of("0123456789+-.e") != std::string::npos || *end != '\0' ||
      !std::isfinite(value)) {
    const bool has_comma = word.find(',') != std::string::npos;
    fail("'" + word + "' is not a finite number" +
         (has_comma ? ". Write decimals with a point, and put only spaces between numbers" : ""));
  }
  return value;
}

// Scripts often print these as floats too.
uint32_t Lines::whole(const std::string& word, const std::string& what, uint32_t least,
                      uint32_t most) const {
  const Number value = number(word);
  if (value != std::trunc(value) || value < least || value > most) {
    fail("the " + what + " must be a whole number from " + std::to_string(least) + " to " +
         std::to_string(most) + ", not " + word);
  }
  return static_cast<uint32_t>(value);
}

Words Lines::next_before(char stop) {
  Words words;
  while (words.empty() && !rest_.empty()) {
    const std::string line = take_line();
    std::istringstream stream(line.substr(0, line.find(stop)));
    words.assign(std::istream_iterator<std::string>(stream), {});
  }
  return words;
}

std::string Lines::take_line() {
  const size_t length = std::min(rest_.find_first_of("\r\n"), rest_.size());
  std::string line(rest_.substr(0, length));
  rest_.remove_prefix(length);
  rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<size_t>(rest_.size(), 1));
  ++line_;

  // Text that is copied from a web page has no-break spaces.
  for (size_t at = 0; (at = line.find("\xC2\xA0", at)) != std::string::npos;) {
    line.replace(at, 2, "  ");
  }
  std::ranges::transform(line, line.begin(), [](unsigned char letter) {
    return static_cast<char>(std::tolower(letter));
  });
  return line;
}

}  // namespace downshift::sparse
