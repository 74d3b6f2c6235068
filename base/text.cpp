#include "base/text.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace downshift::base {
namespace {

std::string shift_letters(std::string_view text, char from_a, char to_a) {
  std::string result(text);
  for (char& c : result) {
    if (c >= from_a && c < from_a + 26) {
      c = static_cast<char>(c - from_a + to_a);
    }
  }
  return result;
}

}  // namespace

std::string to_lower(std::string_view text) {
  return shift_letters(text, 'A', 'a');
}
std::string to_upper(std::string_view text) {
  return shift_letters(text, 'a', 'A');
}

std::string_view trim(std::string_view text) {
  // The last is the no-break space of text that was pasted from a web page.
  constexpr auto blanks = std::to_array<std::string_view>({" ", "\t", "\r", "\n", "\xC2\xA0"});
  size_t size_before = 0;
  while (std::exchange(size_before, text.size()) != text.size()) {
    for (const std::string_view blank : blanks) {
      text.remove_prefix(text.starts_with(blank) ? blank.size() : 0);
      text.remove_suffix(text.ends_with(blank) ? blank.size() : 0);
    }
  }
  return text;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  size_t start = text.find_first_not_of(separators);
  while (start != std::string_view::npos) {
    const size_t end = text.find_first_of(separators, start);
    pieces.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return pieces;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  text.remove_prefix(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find_first_of("\r\n")));
    text.remove_prefix(lines.back().size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<size_t>(text.size(), 1));
  }
  return lines;
}

std::string join(std::span<const std::string> pieces, std::string_view separator) {
  return join(std::vector<std::string_view>(pieces.begin(), pieces.end()), separator);
}

std::string join(std::span<const std::string_view> pieces, std::string_view separator) {
  std::string text;
  for (size_t i = 0; i < pieces.size(); ++i) {
    text.append(i == 0 ? "" : separator).append(pieces[i]);
  }
  return text;
}

std::string printable(std::string_view text) {
  std::string result;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= 0x80 && byte < 0xA0 && result.ends_with('\xC2')) {  // U+0080 to U+009F in UTF-8.
      result.back() = '?';
    } else {
      result += byte < 0x20 || byte == 0x7F ? '?' : c;
    }
  }
  return result;
}

bool matches(std::string_view pattern, std::string_view text) {
  const size_t first_star = pattern.find('*');
  if (first_star == std::string_view::npos) {
    return pattern == text;
  }
  const size_t last_star = pattern.rfind('*');
  if (!text.starts_with(pattern.substr(0, first_star))) {
    return false;
  }
  text.remove_prefix(first_star);
  for (const std::string_view part :
       split(pattern.substr(first_star, last_star - first_star), "*")) {
    const size_t found = text.find(part);
    if (found == std::string_view::npos) {
      return false;
    }
    text.remove_prefix(found + part.size());
  }
  return text.ends_with(pattern.substr(last_star + 1));
}

size_t edit_distance(std::string_view a, std::string_view b) {
  // row[j] is the distance from the part of `a` seen so far to the first j characters of `b`.
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replaced = diagonal + (c == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates) {
  // Someone who writes "clustered" means subgroup_clustered, although float16 takes fewer edits.
  return std::ranges::min(candidates, {}, [&](std::string_view candidate) {
    return std::pair(candidate.find(word) == std::string_view::npos,
                     edit_distance(word, candidate));
  });
}

}  // namespace downshift::base
