#include "rewriter/log.h"

#include <cerrno>
#include <system_error>
#include <utility>

#include "base/text.h"

namespace downshift::rewriter {
namespace {

// One write for the whole line, so that threads and processes cannot interleave.
bool put(const std::string& line, std::FILE* stream) {
  return std::fwrite(line.data(), 1, line.size(), stream) == line.size();
}

std::string continued(std::string_view message) {
  std::vector<std::string> lines;
  for (const std::string_view line : base::split(message, "\n")) {
    lines.push_back(base::printable(line));
  }
  return base::join(lines, "\n  | ");
}

}  // namespace

std::string as_log_lines(std::string_view label, std::string_view message) {
  return "downshift: " + std::string(label) + ": " + continued(message) + "\n";
}

Log::Log(const plan::Settings& settings, Listener listener)
    : level_(settings.log_level),
      logs_findings_(settings.log_findings),
      spelling_(settings.spelling),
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
  const std::string text = spelled(message);
  print(as_log_lines(name_of(level), text));
  if (listener_) {
    listener_(level, continued(text));
  }
}

void Log::write_finding(const std::string& finding) const {
  if (level_ == plan::LogLevel::off) {
    return;
  }
  if (logs_findings_) {
    print(as_log_lines("finding", finding));
  }
  if (listener_) {
    listener_(plan::LogLevel::warning, "finding: " + continued(finding));
  }
}

void Log::print(const std::string& lines) const {
  if (uses_file_ && !put(lines, file_.get())) {
    give_up_file("write");
  }
  if (!uses_file_) {
    put(lines, stderr);
  }
}

void Log::give_up_file(const std::string& action) const {
  const std::string cause = std::generic_category().message(errno);
  if (uses_file_.exchange(false)) {
    write(plan::LogLevel::warning,
          "cannot " + action + " `log_file` '" + path_ + "': " + cause + "; logging to stderr");
  }
}

}  // namespace downshift::rewriter
