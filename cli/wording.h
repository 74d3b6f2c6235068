#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rewriter/report/records.h"

// Pieces of what the subcommands print.
namespace downshift::cli {

struct Trial;

// On the standard error.
void tell_error(const std::string& message);
void tell_warning(const std::string& message);

// With '?' for the control characters, which a terminal would obey.
std::string printable(std::string_view text);

// A command line that a POSIX shell would split into these words.
std::string as_shell_command(const std::vector<std::string>& words);

std::string seconds_text(double seconds);
// As in "1 lane" and "4 lanes".
std::string count_of(size_t count, const std::string& noun);

// The source file if it is known, and the entry points: "sort.comp, compute main".
std::string title_of(const rewriter::ShaderRecord& shader);

// Columns, with two spaces before each.
std::string as_table(const std::vector<std::vector<std::string>>& rows);

// Indented lines that say how `trial` differs from `reference`.
std::string difference_between(const Trial& reference, const Trial& trial);
// Indented lines with the end of the run's standard error. Empty if it wrote none.
std::string last_errors_of(const Trial& trial);

// Why nothing can be learnt from these runs, for the two usual causes.
std::string never_loaded_message(const Trial& trial);
std::string unrepeatable_message(const Trial& first, const Trial& again);

}  // namespace downshift::cli
