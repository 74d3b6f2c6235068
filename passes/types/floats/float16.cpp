// Most instructions run as they are on floats, and the result is rounded to a half. A float has
// more than twice a half's digits, so for +, - and * that equals rounding the exact result.

#include "passes/ir/builder/glsl_instruction.h"
#include "passes/ir/decorations.h"
#include "passes/ir/grammar.h"
#include "passes/types/floats/floats.h"
#include "passes/types/floats/half_functions.h"
#include "passes/types/floats/half_rounding.h"
#include "passes/types/representation.h"

namespace downshift::passes::types {
namespace {

// What an instruction gives for floats that are halves.
enum class Result { exact, sum, inexact };

std::optional<Result> result_of(GLSLstd450 function) {
  switch (function) {
    case GLSLstd450InterpolateAtCentroid:
    case GLSLstd450InterpolateAtSample:
    case GLSLstd450InterpolateAtOffset:
      return std::nullopt;  // These read a variable.
    case GLSLstd450FAbs:
    case GLSLstd450FSign:
    case GLSLstd450Floor:
    case GLSLstd450Ceil:
    case GLSLstd450Trunc:
    case GLSLstd450Round:
    case GLSLstd450RoundEven:
    case GLSLstd450FMin:
    case GLSLstd450FMax:
    case GLSLstd450FClamp:
    case GLSLstd450NMin:
    case GLSLstd450NMax:
    case GLSLstd450NClamp:
    case GLSLstd450Step:
    case GLSLstd450FaceForward:
      return Result::exact;
    default:
      return Result::inexact;
  }
}

// Nothing for instructions that only move values.
std::optional<Result> result_of(Op opcode) {
  if (opcode >= Op::OpFOrdEqual && opcode <= Op::OpFUnordGreaterThanEqual) {
    return Result::exact;
  }
  if (ir::class_of(opcode) == ir::OpClass::derivative && ir::is_core(opcode)) {
    return Result::sum;
  }
  switch (opcode) {
    case Op::OpFNegate:
    case Op::OpIsNan:
    case Op::OpIsInf:
    case Op::OpTranspose:
      return Result::exact;
    case Op::OpFAdd:
    case Op::OpFSub:
      return Result::sum;
    case Op::OpFMul:
    case Op::OpFRem:
    case Op::OpFMod:
    case Op::OpDot:
    case Op::OpVectorTimesScalar:
    case Op::OpMatrixTimesScalar:
    case Op::OpVectorTimesMatrix:
    case Op::OpMatrixTimesVector:
    case Op::OpMatrixTimesMatrix:
    case Op::OpOuterProduct:
      return Result::inexact;
    default:
      return std::nullopt;
  }
}

Value rounded(Value x, Result result, const Emulation& emulation) {
  if (result == Result::exact) {
    return x;
  }
  if (x.type().is(Op::OpTypeMatrix)) {
    return x.builder().construct(x.type(),
                                 [&](uint32_t i) { return rounded(x[i], result, emulation); });
  }
  return result == Result::sum ? round_sum_to_half(x, emulation) : round_to_half(x, emulation);
}

// The functions that are not simply the same on floats.
std::optional<Value> lower_function(Builder& b, const Instruction& instruction, GLSLstd450 function,
                                    const Emulation& emulation) {
  const Type type(b.module(), instruction.type);
  const auto half = [&](size_t index) { return unwrap(b.value(instruction.id(2 + index))); };
  const auto nearest = [&](Value x) { return wrap(round_to_half(x, emulation), type); };
  switch (function) {
    case GLSLstd450Sqrt:
      return nearest(half_sqrt(half(0)));
    case GLSLstd450Fma:
      return nearest(half_fma(half(0), half(1), half(2)));
    case GLSLstd450Ldexp:
      return nearest(half_ldexp(half(0), b.value(instruction.id(3))));
    case GLSLstd450Fract:
      return wrap(round_sum_to_half(half_fract(half(0)), emulation), type);
    case GLSLstd450ModfStruct: {
      const auto [fraction, whole] = half_modf(half(0));
      return b.construct(type, {wrap(fraction, type.element(0)), wrap(whole, type.element(1))});
    }
    case GLSLstd450FrexpStruct: {
      // A subnormal half is a normal float, so this is exact.
      const auto [significand, exponent] = both_results(function, half(0), type.element(1));
      return b.construct(type, {wrap(significand, type.element(0)), exponent});
    }
    default:
      return std::nullopt;
  }
}

std::optional<Value> lower_half(Builder& b, const Instruction& instruction,
                                const Emulation& emulation) {
  Module& module = b.module();
  const std::optional<GLSLstd450> function = glsl_instruction(instruction);
  if (const auto value =
          function ? lower_function(b, instruction, *function, emulation) : std::nullopt) {
    return value;
  }
  if (instruction.is(Op::OpFDiv)) {
    const Value dividend = b.value(instruction.id(0));
    const Value quotient = half_divide(unwrap(dividend), unwrap(b.value(instruction.id(1))));
    return wrap(round_to_half(quotient, emulation), dividend.type());
  }
  const std::optional<Result> result =
      function ? result_of(*function) : result_of(instruction.opcode);
  if (!result) {
    return std::nullopt;
  }

  const Type type(module, instruction.type);
  std::vector<ir::Operand> operands(instruction.operands.begin(), instruction.operands.end());
  for (size_t i = function ? 2 : 0; i < operands.size(); ++i) {
    if (const Value operand = b.value(instruction.id(i));
        arithmetic_feature(operand.type()) == Feature::float16) {
      operands[i] = unwrap(operand);
    }
  }
  if (arithmetic_feature(type) != Feature::float16) {
    return b.emit(instruction.opcode, type, operands);
  }
  const Value wide = b.emit(instruction.opcode, representation_of(type), operands);
  ir::Decorations(module, instruction.result()).copy_to(ir::Decorations(module, wide.id()));
  return wrap(rounded(wide, *result, emulation), type);
}

}  // namespace

Change lower_float16(Module& module, const Emulation& emulation) {
  return emulation.rewrite_uses_of(
      module, Feature::float16,
      [&](Builder& b, Instruction& instruction) { return lower_half(b, instruction, emulation); });
}

}  // namespace downshift::passes::types
