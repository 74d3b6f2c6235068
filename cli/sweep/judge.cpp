#include "cli/sweep/judge.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "cli/launch/browser.h"
#include "cli/launch/summary.h"
#include "cli/wording.h"

namespace downshift::cli {
namespace {

// Runs of which every two agree. Under a tolerance, agreeing with one of them is not enough.
using Group = std::vector<const Trial*>;

struct Disagreement {
  const Trial* reference;
  const Trial* dissenter;
};

std::string letter_for(size_t group) {
  constexpr size_t letters = 26;
  return (group < letters ? "" : letter_for(group / letters - 1)) +
         static_cast<char>('A' + group % letters);
}

std::string labels_of(const Group& group) {
  std::vector<std::string> labels;
  for (const Trial* trial : group) {
    labels.push_back(printable(trial->label));
  }
  const bool has_commas =
      std::ranges::any_of(labels, [](const auto& label) { return contains(label, ","); });
  return base::join(labels, has_commas ? "; " : ", ");
}

std::string table_of_runs(const std::vector<JudgedRun>& runs) {
  std::vector<std::vector<std::string>> rows = {{"Run", "Outcome", "Ending", "Time", "Shaders"}};
  for (const auto& [trial, outcome, difference] : runs) {
    rows.push_back({trial.label, outcome, trial.ending.text(), seconds_text(trial.seconds),
                    count_shaders(trial.report).text()});
  }
  return as_table(rows) + '\n';
}

std::string table_of_shaders(std::span<const Trial> trials) {
  std::vector<const rewriter::ShaderRecord*> shaders;
  std::map<std::string, std::set<std::vector<std::string>>> treatments;
  for (const Trial& trial : trials) {
    for (const rewriter::ShaderRecord& shader : trial.report.shaders) {
      if (!treatments.contains(shader.hash)) {
        shaders.push_back(&shader);
      }
      auto& known = treatments[shader.hash];
      if (shader.outcome != rewriter::ShaderFate::deferred) {
        known.insert(shader.passes);
      }
    }
  }

  // A shader can count on its lanes running in step without any subgroup operation.
  std::vector<std::vector<std::string>> users;
  std::vector<std::vector<std::string>> others;
  for (const rewriter::ShaderRecord* shader : shaders) {
    if (shader->uses_subgroups || treatments.at(shader->hash).size() > 1) {
      (shader->uses_subgroups ? users : others)
          .push_back({shader->hash, title_of(*shader), base::join(shader->needs, ", ")});
    }
  }
  constexpr size_t most_rows = 20;
  return "Shaders that use subgroups: " + std::to_string(users.size()) + " of " +
         std::to_string(shaders.size()) + '\n' + as_table(users, most_rows) +
         (others.empty() ? "" : "Others that were not rewritten alike in all runs:\n") +
         as_table(others, most_rows) + '\n';
}

class SweepJudge {
 public:
  SweepJudge(Runner& runner, const Schedule& schedule, std::span<const Trial> trials,
             SweepRules rules)
      : runner_(runner), schedule_(schedule), trials_(trials), rules_(rules) {
    form_groups();
  }

  Conclusion conclude() {
    Conclusion conclusion = groups_.size() == 1 ? conclude_agreement() : conclude_difference();
    conclusion.runs = judged_runs();
    conclusion.tables = table_of_runs(conclusion.runs) + table_of_shaders(trials_);
    return conclusion;
  }

 private:
  size_t index_of(const Trial* trial) const { return static_cast<size_t>(trial - trials_.data()); }
  bool is_baseline(const Trial* trial) const {
    return index_of(trial) % schedule_.runs_per_device() == 0;
  }
  bool agree(const Trial* a, const Trial* b) const { return runner_.comparer().agree(*a, *b); }

  // The first is the likeliest to be right: it succeeded, and has the most runs without a quirk.
  void form_groups() {
    for (const Trial& trial : trials_) {
      const auto group = std::ranges::find_if(groups_, [&](const Group& known) {
        return std::ranges::all_of(known, [&](const Trial* one) { return agree(one, &trial); });
      });
      (group == groups_.end() ? groups_.emplace_back() : *group).push_back(&trial);
    }
    std::ranges::sort(groups_, {}, [&](const Group& group) {
      const auto baselines =
          std::ranges::count_if(group, [&](auto one) { return is_baseline(one); });
      return std::tuple(!group.front()->ending.is_success(), -baselines, group.front());
    });
  }

  size_t group_of(const Trial* trial) const {
    const auto has_it = [&](const Group& group) { return std::ranges::count(group, trial) != 0; };
    return static_cast<size_t>(std::ranges::find_if(groups_, has_it) - groups_.begin());
  }

  std::vector<JudgedRun> judged_runs() const {
    std::vector<JudgedRun> runs;
    for (const Trial& trial : trials_) {
      const Group& first = groups_.front();
      const auto other = std::ranges::find_if(first, [&](auto one) { return !agree(one, &trial); });
      const bool differs = group_of(&trial) != 0 && other != first.end();
      runs.push_back({trial, letter_for(group_of(&trial)),
                      differs ? runner_.comparer().describe(**other, trial) : ""});
    }
    return runs;
  }

  // Runs can agree because none of them did anything.
  Conclusion conclude_agreement() const {
    const Trial& first = trials_.front();
    if (auto conclusion = conclude_if_untested(runner_, trials_)) {
      return *conclusion;
    }
    if (auto conclusion = conclude_if_uncompared(runner_, first)) {
      return *conclusion;
    }
    const std::string all = "All " + std::to_string(trials_.size()) + " runs ";
    Conclusion conclusion;
    if (!first.ending.is_success()) {
      conclusion.verdict = rules_.requires_success ? Verdict::failed : Verdict::agree;
      conclusion.text = (trials_.size() == 1 ? "The run failed" : all + "failed alike") +
                        ", with " + first.ending.text() + ".\n" + first.last_errors() +
                        (rules_.requires_success
                             ? ""
                             : "That counts as agreement, unless you give --require-success.\n");
    } else {
      conclusion.text =
          trials_.size() == 1 ? "One run has nothing to differ from.\n" : all + "agree.\n";
      if (first.outputs.front().contents().empty()) {
        conclusion.text += "But " + printable(first.outputs.front().name) +
                           " was empty. If the results are in files, name them with --compare.\n";
      }
    }
    if (const Group found = runs_with(&ShaderCounts::findings); !found.empty()) {
      conclusion.verdict = Verdict::failed;
      conclusion.text.insert(0, "The checks made findings with " + labels_of(found) + ".\n");
    }
    conclusion.text += caveats();
    return conclusion;
  }

  Group runs_with(size_t ShaderCounts::* count) const {
    Group runs;
    for (const Trial& trial : trials_) {
      if (count_shaders(trial.report).*count != 0) {
        runs.push_back(&trial);
      }
    }
    return runs;
  }

  // What an agreement does not show.
  std::string caveats() const {
    std::string text;
    Group idle;
    for (const Trial& trial : trials_) {
      if (trial.report.shaders.empty()) {
        idle.push_back(&trial);
      }
    }
    if (!idle.empty()) {
      text += "No shader passed through the layer with " + labels_of(idle) +
              ", so that was not tested.\n";
    }
    if (lacks_webgpu_shaders(trials_.front().report)) {
      text += "The shaders were the browser's own or WebGL's. None came from WebGPU.\n";
    }
    if (const Group refused = runs_with(&ShaderCounts::refused); !refused.empty()) {
      text +=
          "The layer refused a shader with " + labels_of(refused) + ", so it did not run there.\n";
    }
    return text;
  }

  // The two nearest baselines differ for the fewest reasons.
  std::optional<Disagreement> closest_disagreement() const {
    std::optional<Disagreement> best;
    const auto rank = [&](const Disagreement& pair) {
      return std::tuple(group_of(pair.reference), std::abs(pair.reference - pair.dissenter));
    };
    for (size_t a = 0; a < trials_.size(); a += schedule_.runs_per_device()) {
      for (size_t b = 0; b < trials_.size(); b += schedule_.runs_per_device()) {
        const Disagreement pair = {&trials_[a], &trials_[b]};
        if (group_of(pair.reference) < group_of(pair.dissenter) &&
            (!best || rank(pair) < rank(*best)) && !agree(pair.reference, pair.dissenter)) {
          best = pair;
        }
      }
    }
    return best;
  }

  // On the first device where this quirk changes the outcome.
  std::optional<Disagreement> disagreement_under(size_t quirk) const {
    for (size_t first = 0; first < trials_.size(); first += schedule_.runs_per_device()) {
      if (const Disagreement pair = {&trials_[first], &trials_[first + 1 + quirk]};
          !agree(pair.reference, pair.dissenter)) {
        return pair;
      }
    }
    return std::nullopt;
  }

  // Each run is within the tolerance of its baseline, but two of them are further apart.
  Disagreement any_disagreement() const {
    for (const Trial* reference : groups_[0]) {
      for (const Trial* dissenter : groups_[1]) {
        if (!agree(reference, dissenter)) {
          return {reference, dissenter};
        }
      }
    }
    return {groups_[0].front(), groups_[1].front()};
  }

  Conclusion conclude_difference() {
    Conclusion conclusion = {.verdict = Verdict::differ};
    std::vector<Disagreement> pairs;
    if (const auto pair = closest_disagreement()) {
      pairs.push_back(*pair);
    }
    const bool has_device_difference = !pairs.empty();
    for (size_t i = 0; i < schedule_.quirks.size(); ++i) {
      const bool is_union = i > 0 && i + 1 == schedule_.quirks.size();
      const auto pair = disagreement_under(i);
      if (pair && (!is_union || conclusion.causes.empty())) {
        pairs.push_back(*pair);
        conclusion.causes.push_back(schedule_.quirks[i]);
      }
    }
    if (has_device_difference || pairs.empty()) {
      conclusion.text =
          "The runs disagree. Outcome A came from " + labels_of(groups_.front()) + ".\n";
    }
    if (!conclusion.causes.empty()) {
      conclusion.text +=
          "Quirks that change the outcome: " + base::join(conclusion.causes, ", ") + ".\n";
    }
    if (pairs.empty()) {
      pairs.push_back(any_disagreement());
    }

    for (const Disagreement& pair : pairs) {
      if (const Trial& again = repeat(pair.reference); !agree(pair.reference, &again)) {
        return conclude_chance(*pair.reference, again);
      }
      conclusion.text +=
          (pairs.size() == 1 ? "" : "\nWith " + printable(pair.dissenter->label) + ":\n") +
          examine(pair);
    }
    conclusion.text += other_failures(pairs);
    suggest_commands(pairs, conclusion);
    return conclusion;
  }

  const Trial& repeat(const Trial* trial) {
    if (!repeats_.contains(trial)) {
      repeats_.emplace(trial, runner_.run({trial->label + " again", trial->options}));
    }
    return repeats_.at(trial);
  }

  Conclusion conclude_chance(const Trial& first, const Trial& again) const {
    Conclusion conclusion = conclude_unrepeatable(runner_, first, again);
    conclusion.text +=
        rules_.overlapped ? "If the runs share a file or a port, leave out --jobs.\n" : "";
    return conclusion;
  }

  std::string examine(const Disagreement& pair) {
    const auto [reference, dissenter] = pair;
    std::string text = runner_.comparer().describe(*reference, *dissenter);
    text += dissenter->ending.is_success() ? "" : dissenter->last_errors();
    if (!agree(dissenter, &repeat(dissenter))) {
      text += "With " + printable(dissenter->label) +
              " the program also differs from itself, as it would with a data race" +
              (rules_.overlapped ? ", or if --jobs made the runs disturb each other.\n" : ".\n");
    }
    return text;
  }

  // One run for each ending that `pairs` do not show.
  std::string other_failures(const std::vector<Disagreement>& pairs) const {
    std::set<std::string> shown = {Ending().text()};
    for (const Disagreement& pair : pairs) {
      shown.insert(pair.dissenter->ending.text());
    }
    std::string text = groups_.front().front()->ending.is_success() ? "" : "Every run failed.\n";
    for (const Trial& trial : trials_) {
      if (shown.insert(trial.ending.text()).second) {
        text += "With " + printable(trial.label) + " it ended with " + trial.ending.text() + ".\n" +
                trial.last_errors();
      }
    }
    return text;
  }

  void suggest_commands(const std::vector<Disagreement>& pairs, Conclusion& conclusion) const {
    const Experiment& experiment = runner_.experiment();
    Suggestion find = {"bisect", "To find the shader"};
    for (const auto& [reference, dissenter] : pairs) {
      find.commands.push_back(experiment.bisect_command(
          dissenter->options, differing_settings(reference->options, dissenter->options)));
    }
    conclusion.suggestions = {{"run",
                               "To see both",
                               {experiment.run_command(pairs.front().reference->options),
                                experiment.run_command(pairs.front().dissenter->options)}},
                              find};
  }

  Runner& runner_;
  const Schedule& schedule_;
  std::span<const Trial> trials_;
  SweepRules rules_;
  std::vector<Group> groups_;
  std::map<const Trial*, Trial> repeats_;
};

}  // namespace

Conclusion judge_sweep(Runner& runner, const Schedule& schedule, std::span<const Trial> trials,
                       SweepRules rules) {
  return SweepJudge(runner, schedule, trials, rules).conclude();
}

}  // namespace downshift::cli
