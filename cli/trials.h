#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/process.h"
#include "rewriter/report/records.h"

// Runs of one program under different settings, for `sweep` and `bisect`.
namespace downshift::cli {

// The standard output, or a file that the user named.
struct Output {
  std::string name;
  std::optional<base::Fingerprint> digest;  // Absent if the run did not write it.
  std::string beginning;                    // Enough to show a difference in text.

  friend bool operator==(const Output& a, const Output& b) { return a.digest == b.digest; }
};

struct Trial {
  std::string label;
  plan::Source options;
  Ending ending;
  std::vector<Output> outputs;
  std::string errors;  // The standard error.
  rewriter::Report report;
  double seconds = 0;

  // How far a program had got when its time ran out is chance.
  bool agrees_with(const Trial& other) const {
    return ending == other.ending &&
           (ending.kind == Ending::Kind::timed_out || outputs == other.outputs);
  }
  bool loaded_layer() const { return !report.instances.empty(); }
};

class Trials {
 public:
  explicit Trials(Experiment experiment);

  // Tells of its progress on the standard error. The files to compare are put back as they were,
  // so that each run starts as the first did.
  Trial run(const std::string& label, const plan::Source& options);

  // What the user would type to do the same, as in `downshift run --subgroup-size 4 -- vkcube`.
  std::string run_command(const plan::Source& options) const;
  std::string bisect_command(const plan::Source& options) const;

 private:
  void tell_ending(const Trial& trial);
  std::string command(std::vector<std::string> words, const plan::Source& options) const;

  Experiment experiment_;
  Launcher launcher_;  // Before the folder, so that no signal can keep it from being removed.
  ScratchFolder scratch_;
  std::set<std::string> messages_told_;  // The layer says the same in every run.
};

// As the value of a list: no item. Unlike an empty value, it also overrides the settings file.
inline constexpr const char* empty_list = ",";

// `options` with another value for one setting. An empty one also takes away the environment's.
plan::Source with(plan::Source options, const std::string& name, const std::string& value);

}  // namespace downshift::cli
