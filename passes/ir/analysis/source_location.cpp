#include "passes/ir/analysis/source_location.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <algorithm>

#include "passes/ir/constants.h"

namespace downshift::ir {
namespace {

using spv::Op;

bool is_debug_instruction(const Instruction& instruction,
                          NonSemanticShaderDebugInfo100Instructions kind) {
  return is_debug_info(instruction) && instruction.literal(1) == kind;
}

std::optional<SourceLocation> location_marked_by(const Instruction& marker) {
  Module& module = marker.module();
  if (marker.is(Op::OpLine)) {
    return SourceLocation{module.definition(marker.id(0)).string(0), marker.literal(1)};
  }
  if (is_debug_instruction(marker, NonSemanticShaderDebugInfo100DebugLine)) {
    const Instruction& source = module.definition(marker.id(2));
    return SourceLocation{module.definition(source.id(2)).string(0),
                          static_cast<uint32_t>(known_integer(module, marker.id(3)).value_or(0))};
  }
  return std::nullopt;
}

// In the order of the binary. A pass that splits a block leaves the line's marker in the first
// half.
const Instruction* earlier_in_function(const Instruction& instruction) {
  const Instruction* earlier = instruction.previous();
  for (const Block* block = instruction.block(); !earlier && block && block->previous();) {
    block = block->previous();
    earlier = block->last();
  }
  return earlier;
}

}  // namespace

std::string to_string(const SourceLocation& location) {
  return location.file + ':' + std::to_string(location.line);
}

std::optional<SourceLocation> location_of(const Instruction& instruction) {
  const bool has_file_names =
      std::ranges::any_of(instruction.module().sources,
                          [](const Instruction& source) { return source.is(Op::OpString); });
  for (const Instruction* earlier = has_file_names ? earlier_in_function(instruction) : nullptr;
       earlier && !earlier->is(Op::OpNoLine); earlier = earlier_in_function(*earlier)) {
    if (auto location = location_marked_by(*earlier)) {
      return location;
    }
  }
  return std::nullopt;
}

std::string source_name(const Module& module, Id id) {
  for (const Instruction& name : module.names) {
    if (name.is(Op::OpName) && name.id(0) == id && !name.string(1).empty()) {
      return name.string(1);
    }
  }
  for (const Instruction* user : module.users(id)) {
    if (is_debug_instruction(*user, NonSemanticShaderDebugInfo100DebugDeclare)) {
      return module.definition(module.definition(user->id(2)).id(2)).string(0);
    }
    if (is_debug_instruction(*user, NonSemanticShaderDebugInfo100DebugGlobalVariable)) {
      return module.definition(user->id(2)).string(0);
    }
  }
  return {};
}

bool is_debug_info(const Instruction& instruction) {
  return instruction.is(Op::OpExtInst) && instruction.is_from_set("NonSemantic.Shader.DebugInfo");
}

std::string describe(const Instruction& instruction) {
  const auto location = instruction.block() ? location_of(instruction) : std::nullopt;
  return to_string(instruction) + (location ? " at " + to_string(*location) : "");
}

}  // namespace downshift::ir
