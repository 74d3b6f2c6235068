// `downshift sweep`: runs a program as on several devices, and compares the outcomes.

#include <algorithm>

#include "cli/subcommands.h"
#include "cli/sweep/judge.h"
#include "cli/wording.h"

namespace downshift::cli {
namespace {

// Runs can overlap unless the command line shows a file or folder that they would share.
unsigned safe_jobs(unsigned wanted, const Experiment& experiment) {
  const bool shares_profile = std::ranges::any_of(experiment.launch.program, [](const auto& word) {
    return word.find("--user-data-dir") != std::string::npos;
  });
  if (wanted > 1 && (shares_profile || !experiment.compare.empty())) {
    tell_warning(
        std::string("--jobs is ignored, because every run ") +
        (shares_profile ? "uses the same --user-data-dir" : "writes the same files for --compare"));
    return 1;
  }
  return wanted;
}

class SweepCommand final : public Subcommand {
 public:
  Syntax syntax() override {
    Syntax syntax = experiment_.syntax();
    syntax.options.insert(
        syntax.options.begin(),
        {{"--sizes", "LANES,...", "The subgroup sizes to try, instead of 1 to 128", &axes_.sizes},
         {"--profiles", "PROFILE,...", "Presets or Vulkan Profiles files to try", &axes_.profiles},
         {"--require-success", "", "Fail if any run fails, even if all fail alike",
          &requires_success_},
         {"-j,--jobs", "N", "Make this many runs at once, if they cannot disturb each other",
          &jobs_}});
    syntax.footer =
        "Here --quirks lists the quirks to try, one at a time. Exits with 0 if all runs agree, and "
        "with 1 if they do not, or if no shader passed through the layer.";
    syntax.examples = {"--sizes 4,32,64 --compare out.png -- ./program",
                       "--quirks all --tolerance 0.1% --html sweep.html -- ./program"};
    return syntax;
  }

  ExitStatus execute() override {
    if (jobs_ == 0) {
      throw plan::SettingError("--jobs must be at least 1");
    }
    Schedule schedule = schedule_for(experiment_.launch, axes_);
    Runner runner(experiment_);
    const unsigned jobs = safe_jobs(jobs_, experiment_);

    // The first run goes alone. It shows whether the rest are worth making, and how.
    std::vector<Trial> trials = {
        runner.run(schedule.variants.front(), counter_text(1, schedule.variants.size()))};
    if (trials.front().report.instances.empty()) {
      return deliver(*conclude_if_untested(runner, trials), runner, "sweep");
    }
    if (runner.experiment().launch.has_browser() != experiment_.launch.has_browser()) {
      schedule = schedule_for(runner.experiment().launch, axes_);
      trials.resize(trials.front().label == schedule.variants.front().label ? 1 : 0);
    }
    runner.run_rest(schedule.variants, jobs, trials);
    const SweepRules rules = {.requires_success = requires_success_, .overlapped = jobs > 1};
    return deliver(judge_sweep(runner, schedule, trials, rules), runner, "sweep");
  }

 private:
  Experiment experiment_;
  SweepAxes axes_;
  bool requires_success_ = false;
  unsigned jobs_ = 1;
};

}  // namespace

std::unique_ptr<Subcommand> make_sweep() {
  return std::make_unique<SweepCommand>();
}

}  // namespace downshift::cli
