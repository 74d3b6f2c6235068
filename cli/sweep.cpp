// `downshift sweep`: runs a program as on several devices, and compares the outcomes.

#include <algorithm>
#include <iostream>
#include <map>
#include <set>

#include "base/text.h"
#include "cli/launch/environment.h"
#include "cli/subcommands.h"
#include "cli/trials.h"
#include "cli/wording.h"

namespace downshift::cli {
namespace {

struct SweepRequest {
  std::vector<std::string> sizes;
  std::vector<std::string> profiles;
};

struct Variant {
  std::string label;
  plan::Source options;
};

// Runs that agree with each other.
using Group = std::vector<const Trial*>;

void refuse_both(const plan::Source& options, const std::string& setting, const char* instead) {
  if (std::ranges::count(options.assignments, setting, &plan::Assignment::name) != 0) {
    throw plan::SettingError("sweep varies " + flag_for(setting) + " itself; list it in " +
                             instead);
  }
}

// All are checked here, so that a slip in the last does not wait for the runs before it.
std::vector<Variant> variants_for(const plan::Source& options, SweepRequest request) {
  if (request.sizes.empty() && request.profiles.empty()) {
    request.sizes = {"1", "2", "4", "8", "16", "32", "64", "128"};
  }
  const base::Environment environment = base::read_environment();
  const plan::Settings common = settings_of_layer(options, environment).settings;
  std::vector<Variant> variants;
  const auto add = [&](const std::string& setting, const std::string& value, const char* flag) {
    refuse_both(options, setting, flag);
    plan::Source own = with(options, setting, value);
    own.assignments.back().origin = flag;
    variants.push_back({value, own});
    return settings_of_layer(own, environment).settings;
  };
  for (const std::string& size : request.sizes) {
    const std::optional<uint32_t> lanes = add("subgroup_size", size, "--sizes").subgroup_size;
    variants.back().label = lanes ? count_of(*lanes, "lane") : "the driver's size";
  }
  for (const std::string& profile : request.profiles) {
    add("profile", profile, "--profiles");
  }

  // Otherwise each run would overwrite the lowered shaders of the one before.
  for (size_t i = 0; i < variants.size() && !common.dump_dir.empty(); ++i) {
    variants[i].options =
        with(variants[i].options, "dump_dir", common.dump_dir + "/run" + std::to_string(i + 1));
  }
  return variants;
}

// The first is the likeliest to be right: it succeeded, and has the most runs.
std::vector<Group> groups_of(const std::vector<Trial>& trials) {
  std::vector<Group> groups;
  for (const Trial& trial : trials) {
    const auto group = std::ranges::find_if(
        groups, [&](const Group& known) { return known.front()->agrees_with(trial); });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(&trial);
  }
  std::ranges::sort(groups, {}, [](const Group& group) {
    return std::tuple(group.front()->ending != Ending{}, -std::ssize(group), group.front());
  });
  return groups;
}

std::string letter_for(size_t group) {
  constexpr size_t letters = 26;
  return (group < letters ? "" : letter_for(group / letters - 1)) +
         static_cast<char>('A' + group % letters);
}

void print_runs(const std::vector<Trial>& trials, const std::vector<Group>& groups) {
  std::vector<std::vector<std::string>> rows = {{"Run", "Outcome", "Ending", "Time"}};
  for (const Trial& trial : trials) {
    const auto group = std::ranges::find_if(
        groups, [&](const Group& known) { return known.front()->agrees_with(trial); });
    rows.push_back({trial.label, letter_for(static_cast<size_t>(group - groups.begin())),
                    trial.ending.text(), seconds_text(trial.seconds)});
  }
  std::cout << as_table(rows) << '\n';
}

void print_shaders(const std::vector<Trial>& trials) {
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
  std::cout << "Shaders that use subgroups: " << users.size() << " of " << shaders.size() << '\n'
            << as_table(users)
            << (others.empty() ? "" : "Others that were not rewritten alike in all runs:\n")
            << as_table(others) << '\n';
}

std::string labels_of(const Group& group) {
  std::vector<std::string> labels;
  for (const Trial* trial : group) {
    labels.push_back(printable(trial->label));
  }
  return base::join(labels, ", ");
}

// Runs can agree because none of them did anything.
ExitStatus explain_agreement(const std::vector<Trial>& trials) {
  const Trial& first = trials.front();
  if (first.ending.kind == Ending::Kind::timed_out) {
    std::cout << "Every run timed out, so nothing was compared. Try a longer --timeout.\n";
    return ExitStatus::failure;
  }
  for (const Output& output : first.outputs) {
    if (!output.digest) {
      std::cout << "No run wrote " << printable(output.name) << ", so it was not compared.\n"
                << last_errors_of(first);
      return ExitStatus::failure;
    }
  }
  std::cout << (trials.size() == 1 ? "One run has nothing to differ from.\n"
                                   : "All " + std::to_string(trials.size()) + " runs agree.\n");
  if (first.ending != Ending{}) {
    std::cout << "Each ended with " << first.ending.text() << ".\n" << last_errors_of(first);
  } else if (first.outputs.front().beginning.empty()) {
    std::cout << "But " << printable(first.outputs.front().name)
              << " was empty. If the results are in files, name them with --compare.\n";
  }
  return ExitStatus::success;
}

// The dissenter nearest to a run of the first group differs from it for the fewest reasons.
std::pair<const Trial*, const Trial*> closest_disagreement(const std::vector<Trial>& trials,
                                                           const Group& majority) {
  const auto is_majority = [&](const Trial& trial) { return trial.agrees_with(*majority.front()); };
  const auto left = std::ranges::adjacent_find(trials, std::not_equal_to(), is_majority);
  const auto right = left + 1;
  return is_majority(*left) ? std::pair(&*left, &*right) : std::pair(&*right, &*left);
}

// Repeats two of the runs, to tell a real difference from chance.
std::string examine_difference(Trials& runner, const std::vector<Trial>& trials,
                               const Group& majority) {
  const auto [reference, dissenter] = closest_disagreement(trials, majority);
  const Trial again = runner.run(reference->label + " again", reference->options);
  if (!again.agrees_with(*reference)) {
    return unrepeatable_message(*reference, again);
  }
  std::string text = "The runs disagree. Outcome A came from " + labels_of(majority) + ".\n" +
                     difference_between(*reference, *dissenter);
  if (!runner.run(dissenter->label + " again", dissenter->options).agrees_with(*dissenter)) {
    text += "With " + printable(dissenter->label) +
            " the program also differs from itself, as it would with a data race.\n";
  }
  return text + "\nTo see both:\n  " + runner.run_command(reference->options) + "\n  " +
         runner.run_command(dissenter->options) + "\nTo find the shader:\n  " +
         runner.bisect_command(dissenter->options) + "\n";
}

ExitStatus sweep(const plan::Source& options, const Experiment& experiment,
                 const SweepRequest& request) {
  const std::vector<Variant> variants = variants_for(options, request);
  Trials runner(experiment);
  std::vector<Trial> trials;
  for (const Variant& variant : variants) {
    std::cerr << '[' << trials.size() + 1 << '/' << variants.size() << "] ";
    const Trial& trial = trials.emplace_back(runner.run(variant.label, variant.options));
    if (trials.size() == 1 && !trial.loaded_layer()) {
      std::cout << never_loaded_message(trial);
      return ExitStatus::failure;
    }
  }

  const std::vector<Group> groups = groups_of(trials);
  const std::string difference =
      groups.size() == 1 ? "" : examine_difference(runner, trials, groups.front());
  std::cerr << '\n';
  print_runs(trials, groups);
  print_shaders(trials);
  if (groups.size() == 1) {
    return explain_agreement(trials);
  }
  std::cout << difference;
  return ExitStatus::failure;
}

class SweepCommand final : public Subcommand {
 public:
  Syntax syntax() override {
    Syntax syntax = experiment_.syntax();
    syntax.options.push_back({"--sizes", "LANES,...",
                              "The subgroup sizes to try, instead of 1 to 128", &request_.sizes});
    syntax.options.push_back({"--profiles", "PROFILE,...",
                              "Presets or Vulkan Profiles files to try", &request_.profiles});
    syntax.footer = "Exits with 0 if all runs agree, and with 1 if not.";
    syntax.examples = {"--sizes 4,32,64 --compare out.png -- ./program"};
    return syntax;
  }

  ExitStatus execute() override {
    return sweep(experiment_.launch.settings, experiment_, request_);
  }

 private:
  Experiment experiment_;
  SweepRequest request_;
};

}  // namespace

std::unique_ptr<Subcommand> make_sweep() {
  return std::make_unique<SweepCommand>();
}

}  // namespace downshift::cli
