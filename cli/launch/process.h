#pragma once

#include <csignal>
#include <filesystem>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "base/platform.h"
#include "cli/subcommand.h"

// Runs a program, and follows the processes that it starts.
namespace downshift::cli {

struct Ending {
  enum class Kind { exited, signalled, timed_out };

  Kind kind = Kind::exited;
  int number = 0;  // The status or the signal.

  bool is_success() const { return *this == Ending{}; }
  // As in "exit 0", "SIGSEGV" or "timeout".
  std::string text() const;
  friend bool operator==(const Ending&, const Ending&) = default;
};

// Ends this process in the same way, as if it had been the program.
[[noreturn]] void end_like(Ending ending);

struct Job {
  Program program;
  base::Environment variables;  // Changes to the environment. An empty value removes one.
  double timeout = std::numeric_limits<double>::infinity();  // In seconds.

  // The ids of the processes that have loaded the layer so far. A launcher script may exit before
  // the real program does, so the job lasts until these have ended too. If the function is
  // absent, the job ends with its first process.
  std::function<std::set<int>()> layer_users;
};

struct JobResult {
  Ending ending;  // The first process's, or if that succeeded, that of a layer user that failed.
  double seconds = 0;
  size_t left_behind = 0;  // Processes that were still running at the end.
};

// Blocks signals, so that they can be waited for. Those that are pending take effect when the
// object is destroyed.
class HeldSignals {
 public:
  HeldSignals();
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals();

  // Returns when a child has ended, a signal has come, or a tenth of a second has passed. The
  // result is the signal, if it is one that would have ended this process.
  std::optional<siginfo_t> wait() const;
  const sigset_t& mask_before() const { return mask_before_; }

 private:
  sigset_t held_{};
  sigset_t mask_before_{};
};

// The program shares this process's terminal and streams, and gets the signals that are sent to
// this process. What it leaves behind goes on running.
JobResult run_in_foreground(const Job& job, const HeldSignals& signals);

// Jobs that read an empty input and write to files. No process of one outlives it.
class BackgroundJobs {
 public:
  using Id = int;

  struct Streams {
    std::filesystem::path out;
    std::filesystem::path err;
  };

  explicit BackgroundJobs(const HeldSignals& signals) : signals_(signals) {}
  BackgroundJobs(const BackgroundJobs&) = delete;
  BackgroundJobs& operator=(const BackgroundJobs&) = delete;
  ~BackgroundJobs();

  Id start(const Job& job, const Streams& streams);
  // After a signal such as Ctrl-C's, it leaves that signal pending and throws.
  std::pair<Id, JobResult> wait_for_any();

 private:
  struct Running {
    std::string program;
    int result_pipe;
  };

  const HeldSignals& signals_;
  std::map<Id, Running> running_;
};

}  // namespace downshift::cli
