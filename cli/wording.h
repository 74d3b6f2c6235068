#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rewriter/report/records.h"

// Pieces of what the subcommands print.
namespace downshift::cli {

// On the standard error.
void tell(const std::string& message);
void tell_error(const std::string& message);
void tell_warning(const std::string& message);

// base::printable, but a tab, which is common in source and in output, becomes a space.
std::string printable(std::string_view text);

// A command line that a POSIX shell would split into these words.
std::string as_shell_command(const std::vector<std::string>& words);

std::string seconds_text(double seconds);
// As in "1 lane" and "4 lanes".
std::string count_of(size_t count, const std::string& noun);

// The debug names and source file that are known, and the entry points: "sort.comp, compute main".
std::string title_of(const rewriter::ShaderRecord& shader);

// Columns, with two spaces before each. Rows beyond `most_rows` are only counted.
std::string as_table(const std::vector<std::vector<std::string>>& rows,
                     size_t most_rows = SIZE_MAX);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// A message of the layer's, with its settings spelt as options.
std::string as_typed(std::string_view message);

// With a capital and a full stop.
std::string as_sentence(std::string text);

// Each is indented and ends in a newline.
std::string last_lines_of(std::string_view text, size_t count);

}  // namespace downshift::cli
