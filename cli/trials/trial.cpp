#include "cli/trials/trial.h"

#include <algorithm>
#include <sstream>

#include "cli/launch/environment.h"
#include "cli/output_file.h"
#include "cli/setting_options.h"
#include "cli/wording.h"

namespace downshift::cli {
namespace {

using Arguments = std::vector<std::string>;

std::string command_line(Arguments words, const plan::Source& options, const Launch& launch) {
  words.insert(words.begin(), base::name_of_program());
  if (launch.wants_browser) {
    words.emplace_back("--browser");
  }
  std::ranges::copy(as_arguments(options), std::back_inserter(words));
  words.emplace_back("--");
  std::ranges::copy(launch.program, std::back_inserter(words));
  return as_shell_command(words);
}

}  // namespace

Syntax Experiment::syntax() {
  Syntax syntax = launch.syntax();
  syntax.options.insert(
      syntax.options.begin(),
      {{"--compare", "FILE",
        "Compare these files that the program writes, instead of its standard output", &compare},
       {"--tolerance", "X|X%", "Let numbers in text, and pixels of images, differ by this much",
        &tolerance},
       {"--compare-with", "COMMAND",
        "Judge by this shell command, which gets two files and exits with 0 if they agree",
        &compare_with},
       {"--timeout", "SECONDS", "Stop each run after this long. The default is 300", &timeout},
       {"--json", "", "Print JSON", &wants_json},
       {"--junit", "FILE", "Write the result as JUnit XML", &junit}});
  return syntax;
}

void Experiment::check() const {
  if (!(timeout > 0)) {
    throw plan::SettingError("--timeout must be more than 0 seconds");
  }
  if (!tolerance.empty() && !compare_with.empty()) {
    throw plan::SettingError("--compare-with does the comparing, so it cannot take --tolerance");
  }
  for (const std::string& file : compare) {
    if (file.empty() ||
        (std::filesystem::exists(file) && !std::filesystem::is_regular_file(file))) {
      throw plan::SettingError("--compare: '" + file + "' is not a regular file");
    }
  }
  check_output_path(launch.html, "--html");
  check_output_path(junit, "--junit");
}

std::string Experiment::run_command(const plan::Source& options) const {
  return command_line({"run"}, options, launch);
}

std::string Experiment::bisect_command(const plan::Source& options,
                                       const plan::Source& against) const {
  Arguments words = {"bisect"};
  const auto add = [&](const char* flag, const std::string& value) {
    if (!value.empty()) {
      words.insert(words.end(), {flag, value});
    }
  };
  for (const std::string& file : compare) {
    add("--compare", file);
  }
  add("--tolerance", tolerance);
  add("--compare-with", compare_with);
  add("--timeout", timeout == Experiment().timeout ? "" : (std::ostringstream() << timeout).str());
  for (const plan::Assignment& setting : against.assignments) {
    add("--against", setting.name + "=" + setting.value);
  }
  return command_line(words, options, launch);
}

std::string Trial::last_errors() const {
  const std::string tail = last_lines_of(errors, 5);
  return tail.empty() ? "" : "  the standard error (" + printable(label) + ") ended with:\n" + tail;
}

}  // namespace downshift::cli
