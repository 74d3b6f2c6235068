#pragma once

#include <atomic>
#include <cstdio>
#include <functional>
#include <memory>
#include <string>

#include "plan/settings/settings.h"

namespace downshift::rewriter {

// Carries out `log_level` and `log_file`. Safe to use from many threads.
class Log {
 public:
  using Listener = std::function<void(plan::LogLevel, const std::string&)>;

  // `listener` hears every message that is written.
  explicit Log(const plan::Settings& settings, Listener listener = {});

  bool wants(plan::LogLevel level) const { return level <= level_; }
  void write(plan::LogLevel level, const std::string& message) const;

 private:
  struct CloseFile {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void give_up_file(const std::string& action) const;

  plan::LogLevel level_;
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
