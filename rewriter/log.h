#pragma once

#include <atomic>
#include <cstdio>
#include <functional>
#include <memory>
#include <string>

#include "plan/settings/settings.h"

namespace downshift::rewriter {

// "downshift: label: message", with an ending. Further lines of the message are marked as such, and
// no control character is left, so that text from a shader cannot pass for a message of ours.
std::string as_log_lines(std::string_view label, std::string_view message);

// Carries out `log_level` and `log_file`. Safe to use from many threads.
class Log {
 public:
  using Listener = std::function<void(plan::LogLevel, const std::string&)>;

  // `listener` hears every message that is written.
  explicit Log(const plan::Settings& settings, Listener listener = {});

  bool wants(plan::LogLevel level) const { return level <= level_; }
  void write(plan::LogLevel level, const std::string& message) const;
  // Listeners hear it as a warning. Checks were asked for, so only a log that is off leaves it out.
  void write_finding(const std::string& finding) const;

  // With the settings that it names spelled as this user gives them. `write` does this by itself.
  std::string spelled(std::string_view message) const { return plan::respell(message, spelling_); }

 private:
  struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void print(const std::string& lines) const;
  void give_up_file(const std::string& action) const;

  plan::LogLevel level_;
  bool logs_findings_;
  plan::Spelling spelling_;
  Listener listener_;
  std::string path_;
  std::unique_ptr<std::FILE, CloseFile> file_;
  mutable std::atomic<bool> uses_file_;  // Otherwise stderr.
};

// For a fault that every shader would meet again.
class WarningOnce {
 public:
  explicit WarningOnce(const Log& log) : log_(log) {}

  void write(const std::string& message) const {
    if (!has_warned_.test_and_set()) {
      log_.write(plan::LogLevel::warning, message);
    }
  }

 private:
  const Log& log_;
  mutable std::atomic_flag has_warned_;
};

}  // namespace downshift::rewriter
