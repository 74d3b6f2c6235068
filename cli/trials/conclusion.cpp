#include "cli/trials/conclusion.h"

#include <algorithm>
#include <iostream>

#include "base/text.h"
#include "cli/launch/summary.h"
#include "cli/output_file.h"
#include "cli/page/runs_page.h"
#include "cli/wording.h"

namespace downshift::cli {

std::string Conclusion::whole_text() const {
  std::string whole = text + (sites.empty() ? "" : "16 bits are too few for:\n");
  for (const auto& [description, source] : sites) {
    whole += "  " + printable(description) + '\n';
    whole += source.lines.empty() ? "" : last_lines_of(source.lines.at(source.line), 1);
  }
  whole += suggestions.empty() ? "" : "\n";
  for (const auto& [key, purpose, commands] : suggestions) {
    whole += purpose + ":\n  " + base::join(commands, "\n  ") + '\n';
  }
  return whole;
}

std::optional<Conclusion> conclude_if_untested(const Runner& runner,
                                               std::span<const Trial> trials) {
  const auto why = [&](const Trial& trial) {
    return why_shaders_were_missed(runner.experiment().launch, trial.report);
  };
  if (!std::ranges::all_of(trials, [&](const Trial& one) { return why(one).has_value(); })) {
    return std::nullopt;
  }
  const Trial& trial = trials.front();
  std::string text = as_sentence(*why(trial));
  text.replace(text.find(". "), 2, ".\n");
  return Conclusion{Verdict::inconclusive, text + "\nThe run (" + printable(trial.label) +
                                               ") ended with " + trial.ending.text() + ".\n" +
                                               trial.last_errors()};
}

std::optional<Conclusion> conclude_if_uncompared(const Runner& runner, const Trial& trial) {
  const auto inconclusive = [&](const std::string& text) {
    return Conclusion{Verdict::inconclusive, text + "\n" + trial.last_errors()};
  };
  if (trial.ending.kind == Ending::Kind::timed_out) {
    return inconclusive("Every run timed out, so nothing was compared. Try a longer --timeout.");
  }
  for (const Output& output : trial.outputs) {
    if (!output.digest) {
      return inconclusive("No run wrote " + printable(output.name) + ", so it was not compared.");
    }
  }
  const Experiment& experiment = runner.experiment();
  // A test runner's exit status tells something of the page, but the browser's own does not.
  const bool is_bare_browser = std::ranges::any_of(
      experiment.launch.program, [](const auto& word) { return word.starts_with("--headless"); });
  if (experiment.launch.has_browser() && is_bare_browser &&
      trial.outputs.front().contents().empty()) {
    return inconclusive(
        "The browser printed nothing, so nothing was compared.\nHave the page write its results "
        "with console.log, and give Chromium --enable-logging=stderr.");
  }
  return std::nullopt;
}

Conclusion conclude_unrepeatable(Runner& runner, const Trial& first, const Trial& again) {
  return {Verdict::unrepeatable,
          "The program differs from itself: two runs with the same settings disagree.\n" +
              runner.comparer().describe(first, again) +
              "If that is a time or a random number, name the files that matter with --compare.\n"
              "If it is rounding, use --tolerance. If it is a race, try `downshift diagnose`.\n"};
}

ExitStatus deliver(const Conclusion& conclusion, Runner& runner, const std::string& name) {
  const Experiment& experiment = runner.experiment();
  std::cerr << '\n';
  std::cout << (experiment.wants_json ? to_json(conclusion, experiment) + "\n"
                                      : conclusion.tables + conclusion.whole_text())
            << std::flush;
  if (!experiment.junit.empty()) {
    write_output_file(experiment.junit, to_junit(conclusion, name));
  }
  if (!experiment.launch.html.empty()) {
    write_runs_page(conclusion, experiment, runner.comparer().tolerance(), name);
  }
  return conclusion.verdict == Verdict::agree ? ExitStatus::success : ExitStatus::failure;
}

}  // namespace downshift::cli
