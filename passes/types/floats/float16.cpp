// Each instruction runs as it is on floats, and its result is rounded to a half. A float has more
// than twice a half's digits, so for +, -, *, / and sqrt that equals rounding the exact result.

#include "passes/ir/decorations.h"
#include "passes/ir/float_controls.h"
#include "passes/types/floats/floats.h"
#include "passes/types/floats/half_rounding.h"
#include "passes/types/representation.h"

namespace downshift::passes::types {
namespace {

using ir::precise;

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
    case GLSLstd450Fract:
      return Result::sum;
    default:
      return Result::inexact;
  }
}

// Nothing for instructions that only move values.
std::optional<Result> result_of(Op opcode) {
  if (opcode >= Op::OpFOrdEqual && opcode <= Op::OpFUnordGreaterThanEqual) {
    return Result::exact;
  }
  if (opcode >= Op::OpDPdx && opcode <= Op::OpFwidthCoarse) {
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
    case Op::OpFDiv:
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

Value rounded(Value x, Result result) {
  if (result == Result::exact) {
    return x;
  }
  if (x.type().is(Op::OpTypeMatrix)) {
    return x.builder().construct(x.type(), [&](uint32_t i) { return rounded(x[i], result); });
  }
  return result == Result::sum ? round_sum_to_half(x) : round_to_half(x);
}

// The product is exact, but the float sum may land halfway between two halves where the exact one
// is to a side. So the sum's error is found (Knuth's two-sum) and kept as an odd last bit.
Value fused_multiply_add(Value a, Value b, Value c) {
  const Value product = precise(a * b);
  const Value sum = precise(product + c);
  const Value from_c = precise(sum - product);
  const Value from_product = precise(sum - from_c);
  const Value product_error = precise(product - from_product);
  const Value error = precise(product_error + precise(c - from_c));

  const Type ints = sum.type().with_scalar(sum.builder().sint());
  const Value bits = bitcast(sum, ints);
  const Value toward_zero = bits + ((bits ^ bitcast(error, ints)) >> 31);
  const Value is_inexact = glsl(GLSLstd450FAbs, {error}) > 0;
  return round_to_half(select(is_inexact, bitcast(toward_zero | 1, sum.type()), sum));
}

// Ldexp on floats is undefined for exponents that mean zero or infinity for a half.
Value scale(Value x, Value exponent) {
  const Value power = (min(max(exponent, -64), 64) + 127) << 23;
  return round_to_half(x * bitcast(power, x.type()));
}

// ModfStruct and FrexpStruct, which are exact.
Value take_apart(Builder& b, const Instruction& instruction, Value x) {
  const Type pair(b.module(), instruction.type);
  const bool is_modf = pair.element(1).is_float();
  const Type second = is_modf ? x.type() : x.type().with_scalar(b.sint());
  const Value parts = b.emit(Op::OpExtInst, Type::structure(b.module(), {x.type(), second}),
                             {instruction.operands[0], instruction.operands[1], x});
  const Value first = wrap(parts[0], pair.element(0));
  return b.construct(pair, {first, is_modf ? wrap(parts[1], pair.element(1))
                                           : convert(parts[1], pair.element(1))});
}

std::optional<Value> lower(Builder& b, const Instruction& instruction) {
  Module& module = b.module();
  const std::optional<GLSLstd450> function = glsl_instruction(module, instruction);
  const std::optional<Result> result =
      function ? result_of(*function) : result_of(instruction.opcode);
  if (!result) {
    return std::nullopt;
  }

  const Type type(module, instruction.type);
  const auto argument = [&](size_t index) { return b.value(instruction.id(2 + index)); };
  if (function == GLSLstd450ModfStruct || function == GLSLstd450FrexpStruct) {
    return take_apart(b, instruction, unwrap(argument(0)));
  }
  if (function == GLSLstd450Fma) {
    return wrap(fused_multiply_add(unwrap(argument(0)), unwrap(argument(1)), unwrap(argument(2))),
                type);
  }
  if (function == GLSLstd450Ldexp) {
    return wrap(scale(unwrap(argument(0)), argument(1)), type);
  }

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
  return wrap(rounded(wide, *result), type);
}

}  // namespace

Change lower_float16(Module& module, const Emulation& emulation) {
  return ir::rewrite(module, [&](Builder& b, const Instruction& instruction) {
    return emulation.touches(module, instruction, Feature::float16) ? lower(b, instruction)
                                                                    : std::nullopt;
  });
}

}  // namespace downshift::passes::types
