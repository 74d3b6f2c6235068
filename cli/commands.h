#pragma once

#include <string>
#include <vector>

#include "plan/settings/sources.h"

// The subcommands. Each is given the settings on its command line, throws plan::SettingError for
// misuse, and throws std::runtime_error if it fails.
namespace downshift::cli {

// A program and its arguments.
using Program = std::vector<std::string>;

[[noreturn]] void run(const plan::Source& options, const Program& program);

enum class Format { text, json };

void info(const plan::Source& options, Format format);

void presets();

struct LowerRequest {
  std::string input;
  std::string output;
  std::string device;  // A preset or a Vulkan Profiles file. Empty for one with every feature.
  // Empty to match any.
  std::string entry_point;
  std::string stage;
};

void lower(const plan::Source& options, const LowerRequest& request);

}  // namespace downshift::cli
