#include "cli/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <system_error>

#include "base/text.h"

namespace downshift::cli {
namespace {

using Clock = std::chrono::steady_clock;

std::vector<char*> null_terminated(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

std::vector<std::string> environment_with(const base::Environment& changes) {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry; ++entry) {
    if (!changes.contains({*entry, std::strcspn(*entry, "=")})) {
      variables.emplace_back(*entry);
    }
  }
  for (const auto& [name, value] : changes) {
    if (!value.empty()) {
      variables.emplace_back(name).append("=").append(value);
    }
  }
  return variables;
}

// The child leads a process group of its own, so that its descendants can be stopped with it.
pid_t spawn(Program program, std::vector<std::string> variables, const Launcher::Streams& streams,
            const sigset_t& signal_mask) {
  constexpr int writing = O_WRONLY | O_CREAT | O_TRUNC;
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, streams.out.c_str(), writing, 0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, streams.err.c_str(), writing, 0600);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
  posix_spawnattr_setsigmask(&attributes, &signal_mask);

  pid_t child = 0;
  const int error =
      posix_spawnp(&child, program.front().c_str(), &files, &attributes,
                   null_terminated(program).data(), null_terminated(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    throw std::system_error(error, std::generic_category(), "cannot run '" + program.front() + "'");
  }
  return child;
}

// Leaves the child unreaped, so that no other process can be given its group's id.
bool has_ended(pid_t child) {
  siginfo_t info{};
  waitid(P_PID, static_cast<id_t>(child), &info, WEXITED | WNOHANG | WNOWAIT);
  return info.si_pid == child;
}

Ending stop_and_reap(pid_t child) {
  kill(-child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);
  return WIFEXITED(status) ? Ending{Ending::Kind::exited, WEXITSTATUS(status)}
                           : Ending{Ending::Kind::signalled, WTERMSIG(status)};
}

}  // namespace

std::string Ending::text() const {
  if (kind == Kind::signalled) {
    const char* name = sigabbrev_np(number);
    return name ? std::string("SIG") + name : "signal " + std::to_string(number);
  }
  return kind == Kind::exited ? "exit " + std::to_string(number) : "timeout";
}

Launcher::Launcher() {
  std::signal(SIGCHLD, SIG_DFL);  // If it came ignored, children would leave no status.
  sigemptyset(&held_);
  for (const int number : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGPIPE}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN) {
      sigaddset(&held_, number);
    }
  }
  sigprocmask(SIG_BLOCK, &held_, &mask_before_);
}

Launcher::~Launcher() {
  sigprocmask(SIG_SETMASK, &mask_before_, nullptr);
}

Ending Launcher::run(const Program& program, const base::Environment& changes,
                     const Streams& streams, std::chrono::duration<double> timeout) const {
  const auto start = Clock::now();
  const pid_t child = spawn(program, environment_with(changes), streams, mask_before_);
  while (!has_ended(child)) {
    if (Clock::now() - start >= timeout) {
      stop_and_reap(child);
      return {Ending::Kind::timed_out};
    }
    constexpr timespec tenth_of_a_second = {.tv_nsec = 100'000'000};
    const int signal = sigtimedwait(&held_, nullptr, &tenth_of_a_second);
    if (signal > 0 && signal != SIGCHLD) {
      stop_and_reap(child);
      std::raise(signal);
      throw std::runtime_error("interrupted");
    }
  }
  return stop_and_reap(child);
}

ScratchFolder::ScratchFolder() {
  std::string name = std::filesystem::temp_directory_path() / "downshift-runs-XXXXXX";
  if (!mkdtemp(name.data())) {
    throw std::system_error(errno, std::generic_category(), "cannot create '" + name + "'");
  }
  path_ = base::absolute_path(name);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string as_shell_command(const std::vector<std::string>& words) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=:,./@%";
  std::vector<std::string> quoted;
  for (const std::string& word : words) {
    if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) {
      quoted.push_back(word);
      continue;
    }
    std::string& text = quoted.emplace_back("'");
    for (const char c : word) {
      text += c == '\'' ? R"('\'')" : std::string(1, c);
    }
    text += "'";
  }
  return base::join(quoted, " ");
}

}  // namespace downshift::cli
