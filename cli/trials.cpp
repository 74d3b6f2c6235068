#include "cli/trials.h"

#include <iostream>
#include <list>

#include "base/text.h"
#include "cli/launch/environment.h"
#include "cli/wording.h"

namespace downshift::cli {
namespace {

namespace fs = std::filesystem;

Output read_output(const std::string& name, const fs::path& file) {
  constexpr size_t enough = 1 << 20;
  const std::string contents = base::read_file(file);
  return {name, base::Fingerprint::of(std::as_bytes(std::span(contents))),
          contents.substr(0, enough)};
}

// A file that the program is expected to write. It may also be one that it reads.
class ComparedFile {
 public:
  ComparedFile(std::string path, fs::path backup)
      : path_(std::move(path)), backup_(std::move(backup)) {
    if (fs::exists(path_)) {
      fs::copy_file(path_, backup_, fs::copy_options::overwrite_existing);
      time_before_ = fs::last_write_time(path_);
    }
  }
  ComparedFile(const ComparedFile&) = delete;
  ComparedFile& operator=(const ComparedFile&) = delete;

  ~ComparedFile() {
    std::error_code error;
    if (!time_before_) {
      fs::remove(fs::weakly_canonical(path_, error), error);  // A link to it stays.
    } else if (fs::last_write_time(path_, error) != *time_before_ &&
               fs::copy_file(backup_, path_, fs::copy_options::overwrite_existing, error)) {
      fs::last_write_time(path_, *time_before_, error);
    }
    if (error) {
      std::cerr << "downshift: warning: cannot put back '" << path_ << "': " << error.message()
                << '\n';
    }
  }

  Output output() const {
    const bool is_new = fs::exists(path_) && fs::last_write_time(path_) != time_before_;
    return is_new ? read_output(path_, path_) : Output{path_};
  }

 private:
  std::string path_;
  fs::path backup_;
  std::optional<fs::file_time_type> time_before_;  // Absent if there was no file.
};

}  // namespace

Trials::Trials(Experiment experiment) : experiment_(std::move(experiment)) {
  if (!(experiment_.timeout > 0)) {
    throw plan::SettingError("--timeout must be more than 0 seconds");
  }
  for (const std::string& file : experiment_.compare) {
    if (file.empty() || (fs::exists(file) && !fs::is_regular_file(file))) {
      throw plan::SettingError("--compare: '" + file + "' is not a regular file");
    }
  }
}

Trial Trials::run(const std::string& label, const plan::Source& options) {
  Launch launch = experiment_.launch;
  launch.settings = options;
  const Recording recording(launch, scratch_ / "run");

  std::list<ComparedFile> files;
  for (const std::string& file : experiment_.compare) {
    files.emplace_back(file, scratch_ / std::to_string(files.size()));
  }

  std::cerr << printable(label) << " ... " << std::flush;
  Trial trial{label, options};
  const BackgroundJobs::Streams streams = {scratch_ / "out", scratch_ / "err"};
  Job job = recording.job();
  job.timeout = experiment_.timeout;
  BackgroundJobs jobs(signals_);
  jobs.start(job, streams);
  const JobResult result = jobs.wait_for_any().second;
  trial.ending = result.ending;
  trial.seconds = result.seconds;
  trial.errors = base::read_file(streams.err);
  tell_ending(trial);

  for (const ComparedFile& file : files) {
    trial.outputs.push_back(file.output());
  }
  if (files.empty()) {
    trial.outputs.push_back(read_output("the standard output", streams.out));
  }
  trial.report = recording.finish();
  return trial;
}

void Trials::tell_ending(const Trial& trial) {
  std::cerr << trial.ending.text() << ", " << seconds_text(trial.seconds) << '\n';
  for (const std::string_view line : base::lines_of(trial.errors)) {
    if (line.starts_with("downshift: ") && messages_told_.emplace(line).second) {
      std::cerr << "  " << printable(line) << '\n';
    }
  }
}

std::string Trials::run_command(const plan::Source& options) const {
  return command({"run"}, options);
}

std::string Trials::bisect_command(const plan::Source& options) const {
  std::vector<std::string> words = {"bisect"};
  for (const std::string& file : experiment_.compare) {
    words.insert(words.end(), {"--compare", file});
  }
  return command(words, options);
}

std::string Trials::command(std::vector<std::string> words, const plan::Source& options) const {
  words.insert(words.begin(), base::name_of_program());
  const std::vector<plan::SettingRow> table = plan::settings_table();
  for (const plan::Assignment& option : options.assignments) {
    const auto row = std::ranges::find(table, option.name, &plan::SettingRow::name);
    if (row->type == plan::SettingType::boolean) {
      words.push_back(flag_for(option.name) + (option.value == "true" ? "" : "=" + option.value));
    } else if (!option.value.empty() && option.value != empty_list) {
      words.insert(words.end(), {flag_for(option.name), option.value});
    }
  }
  words.emplace_back("--");
  words.insert(words.end(), experiment_.launch.program.begin(), experiment_.launch.program.end());
  return as_shell_command(words);
}

Syntax Experiment::syntax() {
  Syntax syntax = launch.syntax();
  syntax.options.push_back(
      {"--compare", "FILE",
       "Compare these files that the program writes, instead of its standard output", &compare});
  syntax.options.push_back(
      {"--timeout", "SECONDS", "Stop each run after this long. The default is 300", &timeout});
  return syntax;
}

}  // namespace downshift::cli
