#pragma once

#include <filesystem>
#include <string>

#include "cli/launch/process.h"
#include "rewriter/report/records.h"

// Runs a program under the layer, and collects the layer's report.
namespace downshift::cli {

// What every subcommand that runs a program takes on its command line.
struct Launch {
  plan::Source settings;
  Program program;
  bool wants_browser = false;
  std::string html;  // The page to write, if any.

  // The settings, the program, --browser and --html.
  Syntax syntax();
  bool has_browser() const;
};

// One run's job, and the report that the layer writes during it.
class Recording {
 public:
  // With `shared`, the layer writes straight to the user's own report_file, if there is one.
  // Otherwise that gets a copy at the end, so that no other program's records are mixed in.
  enum class ReportFile { exclusive, shared };

  // Its files go in `folder`. For a page, they include the shaders' code. Throws if a setting is
  // invalid, which a program might not tell.
  Recording(const Launch& launch, const std::filesystem::path& folder,
            ReportFile use = ReportFile::exclusive);

  const Job& job() const { return job_; }
  const plan::Settings& settings() const { return settings_; }
  // False if the report goes to something like a pipe.
  bool is_readable() const;
  rewriter::Report finish() const;

 private:
  plan::Settings settings_;  // The user's.
  std::string file_;
  size_t size_before_ = 0;
  Job job_;
};

struct RecordedRun {
  Ending ending;
  rewriter::Report report;
  bool saw_shaders = false;  // If not, the run proves nothing, and a warning has said why.
};

// Whether to wait for a Vulkan program that a launcher script leaves running.
enum class WaitFor { first_process, every_layer_user };

// Runs the program on this terminal. Then it writes the page, if one is wanted, and a line on what
// the layer did, or a warning if no shader passed through it.
RecordedRun run_under_layer(const Launch& launch, WaitFor wait);

}  // namespace downshift::cli
