#include "cli/launch/process.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstring>
#include <fstream>
#include <system_error>

namespace downshift::cli {
namespace {

using Clock = std::chrono::steady_clock;

// Tells a background job's supervisor to stop it.
constexpr int cancel_signal = SIGUSR1;

// How long a job waits for processes that have outlived the first and have not loaded the layer.
// One may be the real program, still starting, or a daemon that never ends.
constexpr double wait_for_first_user = 10;
constexpr double wait_for_next_user = 2;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

[[noreturn]] void fail_to_run(const std::string& program, int error = errno) {
  throw std::system_error(error, std::generic_category(), "cannot run '" + program + "'");
}

// Forks. The child calls `body` with a pipe to the parent, and exits. It gets `death_signal` if
// the parent dies. Returns the child's id and the parent's end of the pipe.
std::pair<pid_t, int> fork_with_pipe(const std::string& program, int death_signal,
                                     const std::function<void(int)>& body) {
  std::array<int, 2> ends{};
  const pid_t child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) {
    fail_to_run(program);
  }
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, death_signal);
    [&]() noexcept { body(ends[1]); }();
    _exit(0);
  }
  close(ends[1]);
  return {child, ends[0]};
}

void send_value(int pipe, const auto& value) {
  std::ignore = write(pipe, &value, sizeof value);
}

// Closes the pipe.
template <typename Value>
std::optional<Value> receive_value(int pipe) {
  Value value{};
  const bool is_whole = read(pipe, &value, sizeof value) == sizeof value;
  close(pipe);
  return is_whole ? std::optional(value) : std::nullopt;
}

// Sets up streams and the like in the child, or throws std::system_error.
using Preparation = std::function<void()>;

pid_t spawn(const Job& job, const HeldSignals& signals, const Preparation& prepare) {
  const auto [child, pipe] = fork_with_pipe(job.program.front(), SIGKILL, [&](int to_parent) {
    try {
      prepare();
      for (const auto& [name, value] : job.variables) {
        base::set_environment_variable(name, value);
      }
      sigprocmask(SIG_SETMASK, &signals.mask_before(), nullptr);
      base::replace_process(job.program);
    } catch (const std::system_error& error) {
      send_value(to_parent, error.code().value());
    }
  });
  if (const std::optional<int> error = receive_value<int>(pipe)) {
    waitpid(child, nullptr, 0);
    fail_to_run(job.program.front(), *error);
  }
  return child;
}

// All that descend from this process. It is a subreaper, so that includes orphans and daemons.
std::set<pid_t> descendants() {
  std::multimap<pid_t, pid_t> children;
  for (const std::string& name : base::names_in_folder("/proc")) {
    std::string stat;
    if (name.find_first_not_of("0123456789") == std::string::npos &&
        std::getline(std::ifstream("/proc/" + name + "/stat"), stat, '\0')) {
      // "PID (NAME) STATE PARENT ...", where the name may hold any character.
      children.emplace(std::stoi(stat.substr(stat.rfind(')') + 4)), std::stoi(name));
    }
  }
  std::set<pid_t> found;
  for (std::vector parents = {getpid()}; !parents.empty();) {
    const auto [first, last] = children.equal_range(parents.back());
    parents.pop_back();
    for (const auto& [parent, child] : std::ranges::subrange(first, last)) {
      if (found.insert(child).second) {
        parents.push_back(child);
      }
    }
  }
  return found;
}

void kill_descendants() {
  // A child that is forked meanwhile is adopted, and found in the next round.
  for (siginfo_t ended{}; waitid(P_ALL, 0, &ended, WEXITED | WNOHANG) == 0;) {
    for (const pid_t process : descendants()) {
      kill(process, SIGKILL);
    }
    usleep(1000);
  }
}

// Follows one job, from the process that is the parent of its first process.
class Supervisor {
 public:
  Supervisor(const Job& job, const HeldSignals& signals, const Preparation& prepare) : job_(job) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    first_ = spawn(job, signals, prepare);
  }

  bool is_over() {
    const bool has_children = reap();
    if (ending_ && (!has_children || !job_.layer_users || !is_worth_waiting())) {
      return true;
    }
    if (seconds_since(start_) >= job_.timeout) {
      ending_ = {Ending::Kind::timed_out};
      return true;
    }
    return false;
  }

  // False if the first process has ended.
  bool pass_on(int signal) const { return !ending_ && kill(first_, signal) == 0; }

  JobResult result() {
    return {ending_.value_or(Ending{}), seconds_since(start_), reap() ? descendants().size() : 0};
  }

 private:
  // Returns whether any child is left.
  bool reap() {
    int status = 0;
    pid_t child = 0;
    while ((child = waitpid(-1, &status, WNOHANG)) > 0) {
      const Ending ending = WIFEXITED(status) ? Ending{Ending::Kind::exited, WEXITSTATUS(status)}
                                              : Ending{Ending::Kind::signalled, WTERMSIG(status)};
      if (child == first_) {
        ending_ = ending;
        last_activity_ = Clock::now();
      } else if (!ending.is_success() && !was_dismissed(ending) && job_.layer_users &&
                 job_.layer_users().contains(child)) {
        orphans_failure_ = ending;
      }
    }
    if (ending_ && ending_->is_success() && orphans_failure_) {
      ending_ = orphans_failure_;
    }
    return child == 0;
  }

  // A program of several processes, such as a browser, ends its helpers with these signals.
  static bool was_dismissed(Ending ending) {
    return ending.kind == Ending::Kind::signalled &&
           std::set{SIGTERM, SIGKILL, SIGHUP}.contains(ending.number);
  }

  bool is_worth_waiting() {
    const std::set<int> users = job_.layer_users();
    if (std::ranges::any_of(descendants(), [&](pid_t one) { return users.contains(one); })) {
      last_activity_ = Clock::now();
      return true;
    }
    return seconds_since(start_) < job_.timeout &&
           seconds_since(last_activity_) <
               (users.empty() ? wait_for_first_user : wait_for_next_user);
  }

  const Job& job_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_activity_;
  pid_t first_ = 0;
  std::optional<Ending> ending_;
  std::optional<Ending> orphans_failure_;
};

// What a background job's supervisor sends to its parent.
struct SupervisorReply {
  JobResult result;
  int error = 0;   // Why the program could not be started.
  int signal = 0;  // What interrupted the supervisor.
};

void redirect(int stream, const std::filesystem::path& file, int flags) {
  const int opened = open(file.c_str(), flags | O_CLOEXEC, 0600);
  if (opened < 0 || dup2(opened, stream) < 0) {
    fail_to_run(file);
  }
}

SupervisorReply supervise_in_background(const Job& job, const BackgroundJobs::Streams& streams,
                                        const HeldSignals& signals) try {
  Supervisor supervisor(job, signals, [&] {
    setpgid(0, 0);  // Out of reach of the terminal's signals, and of a `kill 0` by the program.
    redirect(STDIN_FILENO, "/dev/null", O_RDONLY);
    redirect(STDOUT_FILENO, streams.out, O_WRONLY | O_CREAT | O_TRUNC);
    redirect(STDERR_FILENO, streams.err, O_WRONLY | O_CREAT | O_TRUNC);
  });
  while (!supervisor.is_over()) {
    if (const std::optional<siginfo_t> signal = signals.wait()) {
      return {.signal = signal->si_signo};
    }
  }
  return {supervisor.result()};
} catch (const std::system_error& error) {
  return {.error = error.code().value()};
}

[[noreturn]] void be_interrupted_by(int signal) {
  std::raise(signal);
  throw std::runtime_error("interrupted");
}

}  // namespace

std::string Ending::text() const {
  if (kind == Kind::signalled) {
    const char* name = sigabbrev_np(number);
    return name ? std::string("SIG") + name : "signal " + std::to_string(number);
  }
  return kind == Kind::exited ? "exit " + std::to_string(number) : "timeout";
}

void end_like(Ending ending) {
  if (ending.kind == Ending::Kind::signalled) {
    prctl(PR_SET_DUMPABLE, 0);  // The core that matters is the program's.
    std::signal(ending.number, SIG_DFL);
    std::raise(ending.number);
    std::exit(128 + ending.number);
  }
  std::exit(ending.number);
}

HeldSignals::HeldSignals() {
  std::signal(SIGCHLD, SIG_DFL);  // If it came ignored, children would leave no status.
  sigemptyset(&held_);
  for (const int number : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGPIPE, SIGUSR1, SIGUSR2}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler != SIG_IGN || number == cancel_signal) {
      sigaddset(&held_, number);
    }
  }
  sigprocmask(SIG_BLOCK, &held_, &mask_before_);
}

HeldSignals::~HeldSignals() {
  sigprocmask(SIG_SETMASK, &mask_before_, nullptr);
}

std::optional<siginfo_t> HeldSignals::wait() const {
  constexpr timespec tenth_of_a_second = {.tv_nsec = 100'000'000};
  siginfo_t info{};
  const int signal = sigtimedwait(&held_, &info, &tenth_of_a_second);
  return signal > 0 && signal != SIGCHLD ? std::optional(info) : std::nullopt;
}

JobResult run_in_foreground(const Job& job, const HeldSignals& signals) {
  Supervisor supervisor(job, signals, [] {});
  while (!supervisor.is_over()) {
    const std::optional<siginfo_t> signal = signals.wait();
    // The terminal sends Ctrl-C to the whole process group, so the program has had it already.
    const bool is_from_keyboard =
        signal && signal->si_code == SI_KERNEL && signal->si_signo != SIGHUP;
    if (signal && !supervisor.pass_on(is_from_keyboard ? 0 : signal->si_signo)) {
      break;
    }
  }
  return supervisor.result();
}

BackgroundJobs::~BackgroundJobs() {
  for (const auto& [supervisor, job] : running_) {
    kill(supervisor, cancel_signal);
    waitpid(supervisor, nullptr, 0);
    close(job.result_pipe);
  }
}

// Each job has a process of its own as supervisor, so that every orphan belongs to a known job.
BackgroundJobs::Id BackgroundJobs::start(const Job& job, const Streams& streams) {
  const std::string& program = job.program.front();
  const auto [supervisor, pipe] = fork_with_pipe(program, cancel_signal, [&](int to_parent) {
    const SupervisorReply reply = supervise_in_background(job, streams, signals_);
    kill_descendants();
    send_value(to_parent, reply);
  });
  running_[supervisor] = {program, pipe};
  return supervisor;
}

std::pair<BackgroundJobs::Id, JobResult> BackgroundJobs::wait_for_any() {
  while (true) {
    const auto ended = std::ranges::find_if(
        running_, [](const auto& job) { return waitpid(job.first, nullptr, WNOHANG) != 0; });
    if (ended != running_.end()) {
      const auto job = running_.extract(ended);
      const SupervisorReply reply = receive_value<SupervisorReply>(job.mapped().result_pipe)
                                        .value_or(SupervisorReply{.error = ECANCELED});
      if (reply.signal != 0) {
        be_interrupted_by(reply.signal);
      }
      if (reply.error != 0) {
        fail_to_run(job.mapped().program, reply.error);
      }
      return {job.key(), reply.result};
    }
    if (const std::optional<siginfo_t> signal = signals_.wait()) {
      be_interrupted_by(signal->si_signo);
    }
  }
}

}  // namespace downshift::cli
