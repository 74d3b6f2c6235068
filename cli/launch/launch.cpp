#include "cli/launch/launch.h"

#include <iostream>

#include "base/text.h"
#include "cli/launch/browser.h"
#include "cli/launch/environment.h"
#include "cli/launch/scratch_folder.h"
#include "cli/launch/summary.h"
#include "cli/output_file.h"
#include "cli/page/report_page.h"
#include "cli/setting_options.h"
#include "cli/wording.h"

namespace downshift::cli {
namespace {

void write_run_page(const Launch& launch, const RecordedRun& run,
                    const std::optional<std::string>& missed) {
  const ReportView view(run.report);
  Answer answer = view.answer();
  if (missed) {
    answer = {Answer::Tone::doubtful, "The program's shaders were not tested.",
              tag("p", as_sentence(*missed))};
  }
  const std::string ending = "The program ended with " + run.ending.text() + ".";
  if (!run.ending.is_success() && answer.tone == Answer::Tone::good) {
    answer = {Answer::Tone::bad, ending, tag("div", tag("p", answer.headline), answer.details)};
  } else {
    answer.details += tag("p", ending);
  }
  std::vector<std::string> words = as_arguments(without(launch.settings, "log_findings"));
  words.emplace_back("--");
  words.insert(words.end(), launch.program.begin(), launch.program.end());
  write_page(launch.html, "run", as_shell_command(words), answer,
             view.problems() += view.details());
}

}  // namespace

Syntax Launch::syntax() {
  return {.options =
              {{"--html", "FILE", "Write the result as a web page", &html},
               {"--browser", "",
                "The program starts Chromium or uses Dawn, though its command line does not say so",
                &wants_browser}},
          .settings = &settings,
          .program = &program};
}

bool Launch::has_browser() const {
  return wants_browser || names_browser(program);
}

Recording::Recording(const Launch& launch, const std::filesystem::path& folder, ReportFile use) {
  const base::Environment environment = base::read_environment();
  settings_ = settings_of_layer(launch.settings, environment).settings;
  plan::Source options = launch.settings;
  std::filesystem::create_directories(folder);
  if (use == ReportFile::shared && !settings_.report_file.empty()) {
    file_ = settings_.report_file;
    size_before_ = is_readable() ? std::filesystem::file_size(file_) : 0;
  } else {
    file_ = folder / "report.jsonl";
    base::write_file_atomically(file_, {});
    options = with(options, "report_file", file_);
  }
  if (!launch.html.empty() && settings_.dump_dir.empty()) {
    options = with(options, "dump_dir", folder / "dump");
  }

  job_ = {launch.program, variables_for_layer(options, environment)};
  if (launch.has_browser()) {
    job_.variables["LD_PRELOAD"] = preload_for_browser(environment, folder);
  }
  job_.layer_users = [file = file_] {
    std::set<int> processes;
    for (const auto& instance : rewriter::parse_report(base::read_file(file)).instances) {
      processes.insert(instance.process);
    }
    return processes;
  };
}

bool Recording::is_readable() const {
  std::error_code absent;
  return std::filesystem::is_regular_file(file_, absent);
}

rewriter::Report Recording::finish() const {
  std::string records = is_readable() ? base::read_file(file_) : "";
  records.erase(0, size_before_);
  const std::string& users_file = settings_.report_file;
  if (!users_file.empty() && users_file != file_ && !records.empty()) {
    try {
      base::create_folders(std::filesystem::absolute(users_file).parent_path());
      base::append_line(users_file, base::trim(records));
    } catch (const std::system_error& error) {
      tell_warning(std::string("--report-file: ") + error.what());
    }
  }
  return rewriter::parse_report(records);
}

RecordedRun run_under_layer(const Launch& launch, WaitFor wait) {
  check_output_path(launch.html, "--html");
  const HeldSignals signals;  // First, so that no signal can keep the folder from being removed.
  ScratchFolder scratch;
  const bool waits = wait == WaitFor::every_layer_user;
  const Recording recording(
      launch, scratch / "run",
      waits ? Recording::ReportFile::exclusive : Recording::ReportFile::shared);
  Job job = recording.job();
  if (!waits) {
    job.layer_users = nullptr;
  }
  const JobResult result = run_in_foreground(job, signals);
  RecordedRun run = {result.ending, recording.finish()};
  const std::optional<std::string> missed = why_shaders_were_missed(launch, run.report);
  run.saw_shaders = !missed;

  const std::string summary = missed.value_or(summary_of(run.report));
  if (!launch.html.empty()) {
    write_run_page(launch, run, missed);
  }
  // The first process may have been a launcher, whose program is yet to start or to finish.
  // A browser's helpers, though, always outlive it by a moment.
  const bool goes_on = !waits && result.left_behind != 0 && !shows_browser(run.report);
  if (goes_on) {
    scratch.keep();
  }
  const plan::Settings& settings = recording.settings();
  if (settings.log_level < plan::LogLevel::warning || !recording.is_readable()) {
    return run;
  }
  if (goes_on) {
    tell("so far, " + summary_of(run.report) + ". The program left " +
         count_of(result.left_behind, "process") + " running under it");
  } else if (missed) {
    tell_warning(summary);
  } else if (settings.log_file.empty()) {
    tell(summary);
  }
  return run;
}

}  // namespace downshift::cli
