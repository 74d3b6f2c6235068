#include "cli/launch/launch.h"

#include <iostream>

#include "base/text.h"
#include "cli/launch/environment.h"
#include "cli/launch/scratch_folder.h"
#include "cli/page/page.h"
#include "cli/setting_options.h"
#include "cli/wording.h"

namespace downshift::cli {

Syntax Launch::syntax() {
  return {.options = {{"--html", "FILE", "Write the result as a web page", &html}},
          .settings = &settings,
          .program = &program};
}

Recording::Recording(const Launch& launch, const std::filesystem::path& folder, ReportFile use) {
  const base::Environment environment = base::read_environment();
  settings_ = settings_of_layer(launch.settings, environment).settings;
  plan::Source options = launch.settings;
  if (use == ReportFile::shared && !settings_.report_file.empty()) {
    file_ = settings_.report_file;
    size_before_ = is_readable() ? std::filesystem::file_size(file_) : 0;
  } else {
    file_ = folder / "report.jsonl";
    std::filesystem::create_directories(folder);
    base::write_file_atomically(file_, {});
    options = with(options, "report_file", file_);
  }
  if (!launch.html.empty() && settings_.dump_dir.empty()) {
    options = with(options, "dump_dir", folder / "dump");
  }

  job_ = {launch.program, variables_for_layer(options, environment)};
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
  const HeldSignals signals;  // First, so that no signal can keep the folder from being removed.
  const ScratchFolder scratch;
  const bool waits = wait == WaitFor::every_layer_user;
  const Recording recording(
      launch, scratch / "run",
      waits ? Recording::ReportFile::exclusive : Recording::ReportFile::shared);
  Job job = recording.job();
  if (!waits) {
    job.layer_users = nullptr;
  }
  const JobResult result = run_in_foreground(job, signals);
  return {result.ending, recording.finish()};
}

}  // namespace downshift::cli
