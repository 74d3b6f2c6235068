#include "cli/wording.h"

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "base/text.h"
#include "cli/trials.h"

namespace downshift::cli {
namespace {

bool is_control(char c) {
  return (c >= 0 && c < ' ') || c == '\x7F';
}

// The part of a line around a column.
std::string excerpt(std::string_view line, size_t column) {
  constexpr size_t reach = 60;
  const size_t start = std::min(line.size(), column < reach ? 0 : column - reach / 2);
  const std::string_view part = line.substr(start, reach * 3 / 2);
  return (start > 0 ? "..." : "") + printable(part) +
         (start + part.size() < line.size() ? "..." : "");
}

std::string difference_between(const Output& before, const Output& after,
                               const std::string& before_label, const std::string& after_label) {
  const std::string name = printable(after.name);
  if (!before.digest || !after.digest) {
    return "  " + name + " was not written (" + (after.digest ? before_label : after_label) + ")\n";
  }
  const std::string_view a = before.beginning;
  const std::string_view b = after.beginning;
  if (a == b || a.find('\0') != std::string::npos || b.find('\0') != std::string::npos) {
    return "  " + name + " differs\n";
  }

  const auto same = static_cast<size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  const size_t start = a.substr(0, same).rfind('\n') + 1;
  const auto line_in = [&](std::string_view text) {
    const std::string_view rest = text.substr(start);
    return rest.empty() ? "(the end)" : excerpt(rest.substr(0, rest.find('\n')), same - start);
  };
  return "  " + name + " differs at line " +
         std::to_string(std::ranges::count(a.substr(0, same), '\n') + 1) + ":\n" +
         as_table(
             {{"  " + before_label + ":", line_in(a)}, {"  " + after_label + ":", line_in(b)}});
}

}  // namespace

void tell_error(const std::string& message) {
  std::cerr << "downshift: error: " << message << '\n';
}

void tell_warning(const std::string& message) {
  std::cerr << "downshift: warning: " << message << '\n';
}

std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace(result, '\t', ' ');
  std::ranges::replace_if(result, is_control, '?');
  return result;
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
  return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

std::string title_of(const rewriter::ShaderRecord& shader) {
  std::vector<std::string> parts;
  if (!shader.source_file.empty()) {
    parts.push_back(shader.source_file);
  }
  for (const auto& [name, stage] : shader.entry_points) {
    parts.emplace_back(stage).append(" ").append(name);
  }
  return base::join(parts, ", ");
}

std::string as_table(const std::vector<std::vector<std::string>>& rows) {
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

std::string difference_between(const Trial& reference, const Trial& trial) {
  const std::string before = printable(reference.label);
  const std::string after = printable(trial.label);
  std::string text;
  if (reference.ending != trial.ending) {
    text = "  " + reference.ending.text() + " (" + before + ") became " + trial.ending.text() +
           " (" + after + ")\n";
  }
  for (size_t i = 0; i < trial.outputs.size(); ++i) {
    if (reference.outputs[i] != trial.outputs[i]) {
      text += difference_between(reference.outputs[i], trial.outputs[i], before, after);
    }
  }
  return reference.ending == trial.ending ? text : text + last_errors_of(trial);
}

std::string last_errors_of(const Trial& trial) {
  const std::vector<std::string_view> lines = base::lines_of(base::trim(trial.errors));
  std::string text = lines.empty() ? "" : "  the standard error ended with:\n";
  for (const std::string_view line : std::span(lines).last(std::min<size_t>(lines.size(), 3))) {
    text += "    " + printable(line) + "\n";
  }
  return text;
}

std::string never_loaded_message(const Trial& trial) {
  return "The program never loaded the layer (" + printable(trial.label) + ": " +
         trial.ending.text() +
         "), so the settings had no effect.\n"
         "It may have created no Vulkan instance, or have cleared its environment first.\n"
         "VK_LOADER_DEBUG=layer shows what the loader did.\n" +
         last_errors_of(trial);
}

std::string unrepeatable_message(const Trial& first, const Trial& again) {
  return "The program differs from itself: two runs with the same settings disagree.\n" +
         difference_between(first, again) +
         "If that is a time or a random number, name the files that matter with --compare.\n";
}

}  // namespace downshift::cli
