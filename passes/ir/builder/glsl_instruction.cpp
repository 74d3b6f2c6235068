#include "passes/ir/builder/glsl_instruction.h"

namespace downshift::ir {

std::optional<GLSLstd450> glsl_instruction(const Instruction& instruction) {
  const bool is_glsl = instruction.is(spv::Op::OpExtInst) &&
                       instruction.is_from_set("GLSL.std.450") &&
                       instruction.literal(1) < GLSLstd450Count;
  return is_glsl ? std::optional(instruction.literal<GLSLstd450>(1)) : std::nullopt;
}

}  // namespace downshift::ir
