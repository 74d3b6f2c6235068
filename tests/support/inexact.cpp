#include "tests/support/inexact.h"

#include "passes/ir/binary/binary.h"
#include "passes/ir/builder/glsl_instruction.h"
#include "passes/ir/transform/rewrite.h"

namespace downshift::test {

Words with_inexact_division(const Words& code, int units) {
  const auto module = ir::read(code);
  rewrite(*module, [&](ir::Builder& b, ir::Instruction& instruction) -> std::optional<ir::Value> {
    const auto function = glsl_instruction(instruction);
    if (!instruction.is(spv::Op::OpFDiv) && function != GLSLstd450Sqrt &&
        function != GLSLstd450InverseSqrt) {
      return std::nullopt;
    }
    const ir::Type type(*module, instruction.type);
    const ir::Value exact = b.emit(instruction.opcode, type, instruction.operands);
    const ir::Value bits = bitcast(exact, type.with_scalar(b.uint()));
    const ir::Value exponent = bits & 0x7F800000;
    return bitcast(select(exponent != 0 && exponent != 0x7F800000, bits + units, bits), type);
  });
  return ir::write(*module);
}

}  // namespace downshift::test
