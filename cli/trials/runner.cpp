#include "cli/trials/runner.h"

#include <iostream>
#include <list>

#include "base/text.h"
#include "cli/launch/browser.h"
#include "cli/output_file.h"
#include "cli/wording.h"

namespace downshift::cli {
namespace {

namespace fs = std::filesystem;

Output keep_output(const std::string& name, const std::string& contents, const fs::path& copy) {
  write_output_file(copy, contents);
  return {name, base::Fingerprint::of(std::as_bytes(std::span(contents))), copy};
}

Launch with_settings(Launch launch, const plan::Source& options) {
  launch.settings = options;
  return launch;
}

}  // namespace

std::string counter_text(size_t number, size_t total) {
  return "[" + std::to_string(number) + "/" + std::to_string(total) + "] ";
}

// A file that the program is expected to write. It may also be one that it reads.
// NOLINTNEXTLINE(misc-use-internal-linkage): a member of Runner::Started, which has linkage.
class ComparedFile {
 public:
  ComparedFile(std::string path, const fs::path& folder)
      : path_(std::move(path)),
        backup_(folder / "backup"),
        copy_(folder / "copy" / fs::path(path_).filename()) {
    fs::create_directories(copy_.parent_path());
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
      tell_warning("cannot put back '" + path_ + "': " + error.message());
    }
  }

  Output output() const {
    const bool is_new = fs::exists(path_) && fs::last_write_time(path_) != time_before_;
    return is_new ? keep_output(path_, base::read_file(path_), copy_) : Output{path_};
  }

 private:
  std::string path_;
  fs::path backup_;
  fs::path copy_;  // With the same name, since --compare-with may go by the extension.
  std::optional<fs::file_time_type> time_before_;  // Absent if there was no file.
};

// A trial from its preparation to its end.
class Runner::Started {
 public:
  Started(const Experiment& experiment, const Variant& variant)
      : experiment_(experiment),
        variant_(variant),
        recording_(with_settings(experiment.launch, variant.options), *folder_ / "layer") {
    for (const std::string& file : experiment.compare) {
      files_.emplace_back(file, *folder_ / std::to_string(files_.size()));
    }
  }

  BackgroundJobs::Id start(BackgroundJobs& jobs) const {
    Job job = recording_.job();
    job.timeout = experiment_.timeout;
    return jobs.start(job, {*folder_ / "out", *folder_ / "err"});
  }

  Trial finish(const JobResult& result) const {
    Trial trial = {.label = variant_.label,
                   .options = variant_.options,
                   .ending = result.ending,
                   .seconds = result.seconds,
                   .errors = base::read_file(*folder_ / "err"),
                   .report = recording_.finish(),
                   .folder = folder_};
    for (const ComparedFile& file : files_) {
      trial.outputs.push_back(file.output());
    }
    if (files_.empty()) {
      const bool has_pages = experiment_.launch.has_browser();
      trial.outputs.push_back(keep_output(
          has_pages ? "the standard output with the page's console" : "the standard output",
          base::read_file(*folder_ / "out") + (has_pages ? console_messages_in(trial.errors) : ""),
          *folder_ / "out"));
    }
    return trial;
  }

 private:
  const Experiment& experiment_;
  const Variant& variant_;
  std::shared_ptr<const ScratchFolder> folder_ = std::make_shared<ScratchFolder>();
  Recording recording_;
  std::list<ComparedFile> files_;
};

Runner::Runner(Experiment experiment)
    : experiment_(std::move(experiment)), comparer_(experiment_, signals_) {
  experiment_.check();
}

Trial Runner::run(const Variant& variant, const std::string& counter) {
  Trial trial;
  {
    const Started started(experiment_, variant);
    BackgroundJobs jobs(signals_);  // Last, so that the program stops before files are put back.
    started.start(jobs);
    std::cerr << counter << printable(variant.label) << " ... " << std::flush;
    const JobResult result = jobs.wait_for_any().second;
    trial = started.finish(result);
    tell_ending(trial, result);
  }
  if (!experiment_.launch.has_browser() && shows_browser(trial.report)) {
    tell("the program started a browser, so it is run again with --browser");
    experiment_.launch.wants_browser = true;
    return run(variant, counter);
  }
  return trial;
}

void Runner::run_rest(std::span<const Variant> variants, unsigned jobs,
                      std::vector<Trial>& trials) {
  size_t done = trials.size();
  const auto counter = [&] { return counter_text(++done, variants.size()); };
  while (jobs == 1 && trials.size() < variants.size()) {
    trials.push_back(run(variants[trials.size()], counter()));
  }

  std::map<size_t, Started> started;
  std::map<BackgroundJobs::Id, size_t> indices;
  BackgroundJobs background(signals_);
  size_t next = trials.size();
  trials.resize(variants.size());
  while (done < variants.size()) {
    for (; next < variants.size() && started.size() < jobs; ++next) {
      const Started& one = started.try_emplace(next, experiment_, variants[next]).first->second;
      indices[one.start(background)] = next;
    }
    const auto [id, result] = background.wait_for_any();
    const size_t index = indices.at(id);
    trials[index] = started.at(index).finish(result);
    started.erase(index);
    std::cerr << counter() << printable(trials[index].label) << " ... ";
    tell_ending(trials[index], result);
  }
}

void Runner::tell_ending(const Trial& trial, const JobResult& result) {
  std::cerr << trial.ending.text() << ", " << seconds_text(trial.seconds);
  if (result.left_behind != 0 && trial.ending.kind != Ending::Kind::timed_out) {
    std::cerr << "; stopped " << count_of(result.left_behind, "process") << " that it left behind";
  }
  std::cerr << '\n';
  for (const std::string_view line : base::lines_of(trial.errors)) {
    if (line.starts_with("downshift: ") && messages_told_.emplace(line).second) {
      std::cerr << "  " << printable(line) << '\n';
    }
  }
}

}  // namespace downshift::cli
