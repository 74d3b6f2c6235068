#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/launch/launch.h"
#include "cli/launch/scratch_folder.h"

// Runs of one program under different settings, for `sweep` and `bisect`.
namespace downshift::cli {

// A program to run many times, how to tell two runs apart, and where to put the result.
struct Experiment {
  Launch launch;
  std::vector<std::string> compare;  // Files that stand in for the standard output.
  std::string tolerance;             // Empty to compare bytes.
  std::string compare_with;          // A shell command that compares two files.
  double timeout = 300;              // Seconds for each run.
  bool wants_json = false;
  std::string junit;

  Syntax syntax();
  // Throws plan::SettingError.
  void check() const;

  // What the user would type, as in `downshift run --subgroup-size 4 -- vkcube`.
  std::string run_command(const plan::Source& options) const;
  // `against` holds the settings by which the run to compare with differs from `options`.
  std::string bisect_command(const plan::Source& options, const plan::Source& against) const;
};

// The standard output, or a file that the user named.
struct Output {
  std::string name;
  std::optional<base::Fingerprint> digest;  // Absent if the run did not write it.
  std::filesystem::path copy;

  std::string contents() const { return base::read_file(copy); }
};

struct Variant {
  std::string label;
  plan::Source options;
};

struct Trial {
  std::string label;
  plan::Source options;
  Ending ending;
  double seconds = 0;
  std::vector<Output> outputs;
  std::string errors;  // The standard error.
  rewriter::Report report;
  std::shared_ptr<const ScratchFolder> folder;  // Holds the copies and the dump.

  // Indented lines with the end of the standard error. Empty if it wrote none.
  std::string last_errors() const;
};

}  // namespace downshift::cli
