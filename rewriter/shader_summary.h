#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "passes/ir/transform/entry_points.h"

namespace downshift::rewriter {

// What a person would know a shader by. The names may be any bytes.
struct ShaderSummary {
  std::string source_file;  // Empty without debug information.
  std::vector<ir::EntryPointName> entry_points;
};

// Tells what it can of a malformed module, and never fails.
ShaderSummary summarize(std::span<const uint32_t> words);

// The words of a .spv file. Throws ir::Error, with the cause, if they cannot be a module.
std::vector<uint32_t> words_of_file(std::string_view bytes);

}  // namespace downshift::rewriter
