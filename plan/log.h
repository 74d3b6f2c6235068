#pragma once

#include <atomic>
#include <cstdio>
#include <functional>
#include <memory>
#include <string>

#include "plan/settings/settings.h"

namespace downshift::plan {

// Carries out `log_level` and `log_file`. Safe to use from many threads.
class Log {
 public:
  using Listener = std::function<void(LogLevel, const std::string&)>;

  // `listener` hears every message that is written.
  explicit Log(const Settings& settings, Listener listener = {});

  bool wants(LogLevel level) const { return level <= level_; }
  void write(LogLevel level, const std::string& message) const;

 private:
  struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void give_up_file(const std::string& action) const;

  LogLevel level_;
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
      log_.write(LogLevel::warning, message);
    }
  }

 private:
  const Log& log_;
  mutable std::atomic_flag has_warned_;
};

}  // namespace downshift::plan
