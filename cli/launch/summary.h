#pragma once

#include <optional>
#include <string>

#include "cli/launch/launch.h"

// What a report says of a run as a whole.
namespace downshift::cli {

// Each shader counts once, however often it was created.
struct ShaderCounts {
  size_t total = 0;
  size_t rewritten = 0;
  size_t refused = 0;
  size_t findings = 0;  // Less those that are suppressed.

  // As in "3: 1 rewritten, 1 refused".
  std::string text() const;
};

ShaderCounts count_shaders(const rewriter::Report& report);

// As in "3 shaders passed through the layer: 1 rewritten (wider_subgroups), 2 unchanged".
std::string summary_of(const rewriter::Report& report);

// If the program's shaders did not pass through the layer: that, the likely cause and what to do.
std::optional<std::string> why_shaders_were_missed(const Launch& launch,
                                                   const rewriter::Report& report);

}  // namespace downshift::cli
