#pragma once

#include <string>
#include <vector>

#include "plan/settings/sources.h"

// The subcommands. Each is given the settings on its command line, throws plan::SettingError for
// misuse, and throws std::runtime_error if it fails.
namespace downshift::cli {

// A program and its arguments.
using Program = std::vector<std::string>;

[[noreturn]] void run(const plan::Source& options, const Program& program);

enum class Format { text, json };

void info(const plan::Source& options, Format format);

void presets();

struct LowerRequest {
  std::string input;
  std::string output;
  std::string device;  // A preset or a Vulkan Profiles file. Empty for one with every feature.
  // Empty to match any.
  std::string entry_point;
  std::string stage;
};

void lower(const plan::Source& options, const LowerRequest& request);

// A program to run many times, and how to tell two runs apart.
struct Experiment {
  Program program;
  std::vector<std::string> compare;  // Files that stand in for the standard output.
  double timeout = 300;              // Seconds for each run.
  std::string downshift;             // This command, as the user would type it.
};

enum class Finding { nothing, difference };

struct SweepRequest {
  std::vector<std::string> sizes;
  std::vector<std::string> profiles;
};

Finding sweep(const plan::Source& options, const Experiment& experiment,
              const SweepRequest& request);
Finding bisect(const plan::Source& options, const Experiment& experiment);

struct ReportRequest {
  std::string input;
  std::string output;
  std::string dump_dir;  // Empty for the folders that the report names.
};

void report(const ReportRequest& request);

}  // namespace downshift::cli
