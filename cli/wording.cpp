#include "cli/wording.h"

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "base/text.h"
#include "plan/settings/spelling.h"

namespace downshift::cli {

void tell(const std::string& message) {
  std::cerr << "downshift: " + message + "\n";
}

void tell_error(const std::string& message) {
  tell("error: " + message);
}

void tell_warning(const std::string& message) {
  tell("warning: " + message);
}

std::string printable(std::string_view text) {
  std::string spaced(text);
  std::ranges::replace(spaced, '\t', ' ');
  return base::printable(spaced);
}

std::string as_shell_command(const std::vector<std::string>& words) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
  std::vector<std::string> quoted;
  for (const std::string& word : words) {
    if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) {
      quoted.push_back(word);
      continue;
    }
    std::string& text = quoted.emplace_back("'");
    for (const char c : word) {
      text += c == '\'' ? R"('\'')" : std::string(1, c);
    }
    text += "'";
  }
  return base::join(quoted, " ");
}

std::string seconds_text(double seconds) {
  std::ostringstream text;
  text << std::fixed << std::setprecision(1) << seconds << " s";
  return text.str();
}

std::string count_of(size_t count, const std::string& noun) {
  const char* ending = noun.ends_with('s') ? "es" : "s";
  return std::to_string(count) + " " + noun + (count == 1 ? "" : ending);
}

std::string title_of(const rewriter::ShaderRecord& shader) {
  constexpr size_t most_names = 3;  // One module can be in thousands of pipelines.
  std::vector<std::string> parts = shader.names;
  parts.resize(std::min(parts.size(), most_names));
  if (!shader.source_file.empty()) {
    parts.push_back(shader.source_file);
  }
  for (const auto& [name, stage] : shader.entry_points) {
    parts.emplace_back(stage).append(" ").append(name);
  }
  return base::join(parts, ", ");
}

std::string as_table(const std::vector<std::vector<std::string>>& rows, size_t most_rows) {
  if (rows.size() > most_rows) {
    return as_table({rows.begin(), rows.begin() + static_cast<ptrdiff_t>(most_rows)}) + "  and " +
           std::to_string(rows.size() - most_rows) + " more\n";
  }
  std::vector<size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string text;
  for (const auto& row : rows) {
    for (size_t column = 0; column < row.size(); ++column) {
      text.append("  ").append(printable(row[column]));
      text.append(widths[column] - row[column].size(), ' ');
    }
    text.erase(text.find_last_not_of(' ') + 1).append("\n");
  }
  return text;
}

std::string as_typed(std::string_view message) {
  return plan::respell(message, plan::Spelling::option);
}

std::string as_sentence(std::string text) {
  return text.replace(0, 1, base::to_upper(text.substr(0, 1))) + ".";
}

std::string last_lines_of(std::string_view text, size_t count) {
  const std::vector<std::string_view> lines = base::lines_of(base::trim(text));
  std::string tail;
  for (const std::string_view line : std::span(lines).last(std::min(lines.size(), count))) {
    constexpr size_t widest = 400;
    tail += "    " + printable(line.substr(0, widest)) + (line.size() > widest ? "...\n" : "\n");
  }
  return tail;
}

}  // namespace downshift::cli
