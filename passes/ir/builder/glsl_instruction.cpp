#include "passes/ir/builder/glsl_instruction.h"

namespace downshift::ir {

std::optional<GLSLstd450> glsl_instruction(const Module& module, const Instruction& instruction) {
  const bool is_glsl = instruction.is(spv::Op::OpExtInst) &&
                       module.definition(instruction.id(0)).string(0) == "GLSL.std.450" &&
                       instruction.literal(1) < GLSLstd450Count;
  return is_glsl ? std::optional(instruction.literal<GLSLstd450>(1)) : std::nullopt;
}

}  // namespace downshift::ir
