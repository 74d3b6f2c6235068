#include "passes/quirks/float_rules.h"

#include <algorithm>

#include "passes/ir/builder/glsl_instruction.h"
#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"

namespace downshift::passes::quirks {
namespace {

using spv::Op;

const ir::EntryPoint& entry_point_of(const ir::Instruction& instruction) {
  return *instruction.block()->function().entry_point;
}

Freedoms freedoms_in(uint64_t mask) {
  using Flag = spv::FPFastMathModeMask;
  const auto has = [&](Flag flags) {
    return (mask & static_cast<uint32_t>(flags)) == static_cast<uint32_t>(flags);
  };
  return {.ignores_special_values = has(Flag::NotNaN | Flag::NotInf | Flag::NSZ),
          .may_fuse = has(Flag::AllowContract),
          .may_transform = has(Flag::AllowRecip | Flag::AllowTransform)};
}

// Once an entry point has FPFastMathDefault for one type, the types without it have no freedoms.
std::optional<Freedoms> default_freedoms(const ir::Instruction& instruction, uint32_t width) {
  ir::Module& module = instruction.module();
  std::optional<Freedoms> freedoms;
  for (const ir::ExecutionMode& mode : entry_point_of(instruction).modes) {
    if (mode.mode != spv::ExecutionMode::FPFastMathDefault) {
      continue;
    }
    if (float_width(ir::Type(module, mode.operands.at(0).id())) == width) {
      return freedoms_in(ir::known_integer(module, mode.operands.at(1).id()).value_or(0));
    }
    freedoms = Freedoms();
  }
  return freedoms;
}

}  // namespace

uint32_t float_width(ir::Type type) {
  const ir::Type scalar = (type.is(Op::OpTypeMatrix) ? type.element() : type).scalar();
  // A second operand names another encoding, such as bfloat16.
  return scalar.is(Op::OpTypeFloat) && scalar.definition().operands.size() == 1 ? scalar.width()
                                                                                : 0;
}

bool computes_with_floats(const ir::Instruction& instruction) {
  if (const auto function = ir::glsl_instruction(instruction)) {
    return *function < GLSLstd450InterpolateAtCentroid || *function > GLSLstd450InterpolateAtOffset;
  }
  const auto is_between = [&](Op first, Op last) {
    return instruction.opcode >= first && instruction.opcode <= last;
  };
  return is_between(Op::OpConvertFToU, Op::OpConvertUToF) || is_between(Op::OpFRem, Op::OpDot) ||
         is_between(Op::OpFOrdEqual, Op::OpFUnordGreaterThanEqual) ||
         is_between(Op::OpDPdx, Op::OpFwidthCoarse) ||
         instruction.is(Op::OpFConvert, Op::OpFNegate, Op::OpFAdd, Op::OpFSub, Op::OpFMul,
                        Op::OpFDiv, Op::OpGroupNonUniformFAdd, Op::OpGroupNonUniformFMul,
                        Op::OpGroupNonUniformFMin, Op::OpGroupNonUniformFMax);
}

bool is_relaxed(ir::Module& module, ir::Id id) {
  return ir::Decorations(module, id).has(spv::Decoration::RelaxedPrecision);
}

bool has_float_mode(const ir::Instruction& instruction, spv::ExecutionMode mode, uint32_t width) {
  return std::ranges::any_of(entry_point_of(instruction).modes, [&](const ir::ExecutionMode& one) {
    return one.mode == mode && !one.operands.empty() && one.operands.front().word() == width;
  });
}

Freedoms freedoms_of(const ir::Instruction& instruction, uint32_t width) {
  const ir::Decorations decorations(instruction.module(), instruction.result());
  if (decorations.has(spv::Decoration::NoContraction)) {
    return {};
  }
  if (const auto mask = decorations.get(spv::Decoration::FPFastMathMode)) {
    return freedoms_in(*mask);
  }
  return default_freedoms(instruction, width)
      .value_or(Freedoms{.ignores_special_values = !has_float_mode(
                             instruction, spv::ExecutionMode::SignedZeroInfNanPreserve, width),
                         .may_fuse = true,
                         .may_transform = true});
}

}  // namespace downshift::passes::quirks
