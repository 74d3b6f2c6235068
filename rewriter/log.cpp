#include "rewriter/log.h"

#include <cerrno>
#include <system_error>
#include <utility>

namespace downshift::rewriter {
namespace {

// One write for the whole line, so that threads and processes cannot interleave.
bool put(const std::string& line, std::FILE* stream) {
  return std::fwrite(line.data(), 1, line.size(), stream) == line.size();
}

}  // namespace

Log::Log(const plan::Settings& settings, Listener listener)
    : level_(settings.log_level),
      listener_(std::move(listener)),
      path_(settings.log_file),
      uses_file_(!path_.empty()) {
  if (!uses_file_) {
    return;
  }
  // Appending lets instances and processes share the file.
  file_.reset(std::fopen(path_.c_str(), "ae"));
  if (file_) {
    std::setvbuf(file_.get(), nullptr, _IONBF, 0);
  } else {
    give_up_file("open");
  }
}

void Log::write(plan::LogLevel level, const std::string& message) const {
  if (!wants(level)) {
    return;
  }
  const std::string line = "downshift: " + std::string(name_of(level)) + ": " + message + "\n";
  if (uses_file_ && !put(line, file_.get())) {
    give_up_file("write");
  }
  if (!uses_file_) {
    put(line, stderr);
  }
  if (listener_) {
    listener_(level, message);
  }
}

void Log::give_up_file(const std::string& action) const {
  const std::string cause = std::generic_category().message(errno);
  if (uses_file_.exchange(false)) {
    write(plan::LogLevel::warning,
          "cannot " + action + " log_file '" + path_ + "': " + cause + "; logging to stderr");
  }
}

}  // namespace downshift::rewriter
