#include "plan/log.h"

#include <cerrno>
#include <system_error>
#include <utility>

namespace downshift::plan {

Log::Log(const Settings& settings, Listener listener)
    : level_(settings.log_level), listener_(std::move(listener)) {
  if (settings.log_file.empty()) {
    return;
  }
  // Appending lets instances and processes share the file.
  file_.reset(std::fopen(settings.log_file.c_str(), "ae"));
  if (!file_) {
    const std::string cause = std::generic_category().message(errno);
    write(LogLevel::warning,
          "cannot open log_file '" + settings.log_file + "': " + cause + "; logging to stderr");
  }
}

void Log::write(LogLevel level, const std::string& message) const {
  if (!wants(level)) {
    return;
  }
  // One write for the whole line, so that threads cannot interleave.
  const std::string line = "downshift: " + std::string(name_of(level)) + ": " + message + "\n";
  std::FILE* stream = file_ ? file_.get() : stderr;
  std::fwrite(line.data(), 1, line.size(), stream);
  std::fflush(stream);
  if (listener_) {
    listener_(level, message);
  }
}

}  // namespace downshift::plan
