#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// Helpers for text that people type. None depends on the host's locale.
namespace downshift::base {

std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
std::string_view trim(std::string_view text);

// The non-empty pieces between any of the `separators`.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
// Without their endings, of whichever kind, and without a byte order mark.
std::vector<std::string_view> lines_of(std::string_view text);
std::string join(std::span<const std::string_view> pieces, std::string_view separator);
std::string join(std::span<const std::string> pieces, std::string_view separator);

// With '?' for the control characters, which a terminal would obey.
std::string printable(std::string_view text);

// Whether `text` is `pattern`, in which each '*' stands for any run of characters.
bool matches(std::string_view pattern, std::string_view text);

// How many characters must be inserted, removed or replaced to turn `a` into `b`.
size_t edit_distance(std::string_view a, std::string_view b);
std::string_view nearest(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace downshift::base
