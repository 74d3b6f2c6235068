#pragma once

#include <chrono>
#include <csignal>
#include <filesystem>
#include <string>

#include "base/platform.h"
#include "cli/commands.h"

// What the command needs of the operating system to run a program many times.
namespace downshift::cli {

struct Ending {
  enum class Kind { exited, signalled, timed_out };

  Kind kind = Kind::exited;
  int number = 0;  // The status or the signal.

  // As in "exit 0", "SIGSEGV" or "timeout".
  std::string text() const;
  friend bool operator==(const Ending&, const Ending&) = default;
};

// Holds back the signals that end a process, such as Ctrl-C's. If one comes, `run` stops the
// program and throws, and the signal takes effect once this object is gone.
class Launcher {
 public:
  Launcher();
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  ~Launcher();

  struct Streams {
    std::filesystem::path out;
    std::filesystem::path err;
  };

  // The program reads an empty input, and nothing in its process group outlives it. A variable
  // with an empty value in `changes` is removed.
  Ending run(const Program& program, const base::Environment& changes, const Streams& streams,
             std::chrono::duration<double> timeout) const;

 private:
  sigset_t held_{};
  sigset_t mask_before_{};
};

// A new, empty folder that goes away with the object.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

// A command line that a POSIX shell would split into these words.
std::string as_shell_command(const std::vector<std::string>& words);

}  // namespace downshift::cli
