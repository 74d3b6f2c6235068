#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/launch/launch.h"
#include "cli/launch/scratch_folder.h"
#include "cli/setting_options.h"

// Runs of one program under different settings, for `sweep` and `bisect`.
namespace downshift::cli {

// A program to run many times, and how to tell two runs apart.
struct Experiment {
  Launch launch;
  std::vector<std::string> compare;  // Files that stand in for the standard output.
  double timeout = 300;              // Seconds for each run.

  Syntax syntax();
};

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
  HeldSignals signals_;  // Before the folder, so that no signal can keep it from being removed.
  ScratchFolder scratch_;
  std::set<std::string> messages_told_;  // The layer says the same in every run.
};

}  // namespace downshift::cli
