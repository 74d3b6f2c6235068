#pragma once

#include <string>
#include <vector>

#include "plan/settings/sources.h"

// The subcommands. Each is given the settings on its command line, throws plan::SettingError for
// one that is invalid, and throws std::runtime_error if it fails.
namespace downshift::cli {

[[noreturn]] void run(const plan::Source& options, const std::vector<std::string>& program);

enum class Format { text, json };

void info(const plan::Source& options, Format format);

struct LowerPaths {
  std::string input;
  std::string output;
};

void lower(const plan::Source& options, const LowerPaths& paths);

}  // namespace downshift::cli
