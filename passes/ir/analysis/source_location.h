#pragma once

#include <optional>
#include <string>

#include "passes/ir/module.h"

// What a module's debug information says, be it OpLine and OpName or the non-semantic set.
namespace downshift::ir {

struct SourceLocation {
  std::string file;
  uint32_t line = 0;

  auto operator<=>(const SourceLocation&) const = default;
};

// "blur.comp:40"
std::string to_string(const SourceLocation& location);

// Code that a pass has emitted counts as part of the line before it.
std::optional<SourceLocation> location_of(const Instruction& instruction);

// The name that the source gave to a variable, function or type. Empty if it is not known.
std::string source_name(const Module& module, Id id);

// Whether `instruction` belongs to the non-semantic set of shader debug information.
bool is_debug_info(const Instruction& instruction);

// "%12 = OpIAdd at blur.comp:40", the line given if the module has one.
std::string describe(const Instruction& instruction);

}  // namespace downshift::ir
