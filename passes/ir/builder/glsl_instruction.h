#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include <optional>

#include "passes/ir/module.h"

namespace downshift::ir {

// Which instruction of GLSL.std.450 this is, if it is one.
std::optional<GLSLstd450> glsl_instruction(const Instruction& instruction);

}  // namespace downshift::ir
