#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "passes/check.h"

// The `suppressions` file. Each line names findings to leave out, by any of four fields:
//
//   check=races file=blur.comp line=40-45   # Benign: all invocations write the same value.
//   shader="Sky *"
namespace downshift::plan {

// Fields that are absent match everything.
struct Suppression {
  std::optional<Check> check;
  std::string file;    // The path, or its last components. May have wildcards.
  std::string shader;  // A hash, or a debug name that may have wildcards.
  uint32_t first_line = 0;
  uint32_t last_line = UINT32_MAX;

  bool covers_shader(Check found_by, std::string_view hash,
                     std::span<const std::string> names) const;
  bool covers_line(std::string path, uint32_t line) const;

  friend bool operator==(const Suppression&, const Suppression&) = default;
};

// Both throw SettingError. `path` is for messages.
std::vector<Suppression> parse_suppressions(std::string_view text, const std::string& path);
std::vector<Suppression> read_suppressions(const std::string& path);

}  // namespace downshift::plan
