#include "passes/int_to_float/arithmetic.h"

#include "passes/ir/analysis/float_controls.h"
#include "passes/ir/builder/glsl_instruction.h"
#include "passes/ir/constants.h"

namespace downshift::passes::int_to_float {
namespace {

using ir::Builder;
using ir::glsl;
using ir::Id;
using ir::Instruction;
using ir::Module;
using ir::Type;
using ir::Value;
using spv::Op;

// Arithmetic here is `precise`, since regrouping could carry a partial result past 2^24.

constexpr double two_to_31 = 0x1p31;
constexpr double two_to_32 = 0x1p32;

Value magnitude(Value number) {
  return glsl(GLSLstd450FAbs, {number});
}

Value negate_if(Value condition, Value number) {
  return select(condition, -number, number);
}

Value as_unsigned(Value number) {
  const auto bits = known_bits(number.type().module(), number.id());
  if (bits && ir::bits_to_float(*bits, 32) >= 0) {
    return number;
  }
  const Value is_negative = number < 0;
  return select(is_negative, precise(number + two_to_32), number);
}

struct Division {
  Value quotient;
  Value remainder;
};

// Vulkan lets a / b be 2.5 units in the last place off, so 6 / 3 may fall short of 2. Shrunk by
// four units, the estimate is never too large, and so its product with b is exact. One step leaves
// at most 16 b of a dividend up to 2^24, and a second less than 2 b.
Division divide_magnitudes(Value a, Value b) {
  const auto step = [&](Value dividend) {
    const Value quotient = glsl(GLSLstd450Floor, {precise(precise(dividend / b) * (1 - 0x1p-21))});
    return Division{quotient, precise(dividend - precise(quotient * b))};
  };
  const Division first = step(a);
  const Division second = step(first.remainder);
  const Value last = convert(second.remainder >= b, a.type());
  return {precise(precise(first.quotient + second.quotient) + last),
          precise(second.remainder - precise(last * b))};
}

Value quotient(Value a, Value b) {
  return a.builder().call("float_quotient", {a, b}, [](Builder&, Value x, Value y) {
    return divide_magnitudes(x, y).quotient;
  });
}

Value remainder(Value a, Value b) {
  return a.builder().call("float_remainder", {a, b}, [](Builder&, Value x, Value y) {
    return divide_magnitudes(x, y).remainder;
  });
}

Value signed_division(Op opcode, Value a, Value b) {
  const Value a_is_negative = a < 0;
  const Value signs_differ = a_is_negative != (b < 0);
  const Value dividend = magnitude(a);
  const Value divisor = magnitude(b);
  if (opcode == Op::OpSDiv) {
    return negate_if(signs_differ, quotient(dividend, divisor));
  }
  const Value rest = negate_if(a_is_negative, remainder(dividend, divisor));
  if (opcode == Op::OpSRem) {
    return rest;
  }
  const Value takes_other_sign = signs_differ && rest != 0;
  return select(takes_other_sign, precise(rest + b), rest);
}

Value unsigned_less(Value a, Value b) {
  const Value left = as_unsigned(a);
  return left < as_unsigned(b);
}

// These pick one of the operands as it is, so that `~0u` stays exact.
Value unsigned_min(Value a, Value b) {
  return select(unsigned_less(a, b), a, b);
}

Value unsigned_max(Value a, Value b) {
  return select(unsigned_less(a, b), b, a);
}

bool reads_as_unsigned(const Instruction& instruction) {
  return instruction.is(Op::OpUDiv, Op::OpUMod, Op::OpULessThan, Op::OpULessThanEqual,
                        Op::OpUGreaterThan, Op::OpUGreaterThanEqual, Op::OpConvertUToF);
}

Value emit_binary(const Instruction& instruction, Value a, Value b) {
  switch (instruction.opcode) {
    case Op::OpIAdd:
      return precise(a + b);
    case Op::OpISub:
      return precise(a - b);
    case Op::OpIMul:
      return precise(a * b);
    case Op::OpUDiv:
      return quotient(a, b);
    case Op::OpUMod:
      return remainder(a, b);
    case Op::OpIEqual:
      return a == b;
    case Op::OpINotEqual:
      return a != b;
    case Op::OpSLessThan:
    case Op::OpULessThan:
      return a < b;
    case Op::OpSLessThanEqual:
    case Op::OpULessThanEqual:
      return a <= b;
    case Op::OpSGreaterThan:
    case Op::OpUGreaterThan:
      return a > b;
    case Op::OpSGreaterThanEqual:
    case Op::OpUGreaterThanEqual:
      return a >= b;
    default:
      return signed_division(instruction.opcode, a, b);
  }
}

Value emit_extended(Builder& b, const Instruction& instruction) {
  const auto argument = [&](size_t index) { return b.value(instruction.id(2 + index)); };
  switch (instruction.literal<GLSLstd450>(1)) {
    case GLSLstd450SAbs:
      return magnitude(argument(0));
    case GLSLstd450SSign:
      return glsl(GLSLstd450FSign, {argument(0)});
    case GLSLstd450SMin:
      return glsl(GLSLstd450FMin, {argument(0), argument(1)});
    case GLSLstd450SMax:
      return glsl(GLSLstd450FMax, {argument(0), argument(1)});
    case GLSLstd450SClamp:
      return glsl(GLSLstd450FClamp, {argument(0), argument(1), argument(2)});
    case GLSLstd450UMin:
      return unsigned_min(argument(0), argument(1));
    case GLSLstd450UMax:
      return unsigned_max(argument(0), argument(1));
    default:
      return unsigned_min(unsigned_max(argument(0), argument(1)), argument(2));
  }
}

// A float type with an encoding, such as bfloat16, has too few operations.
bool is_ieee_float(Type type) {
  return type.is_float() && type.scalar().definition().operands.size() == 1;
}

}  // namespace

bool is_int32(Type type) {
  return type.is_integer() && type.width() == 32;
}

bool is_int32_value(Module& module, Id id) {
  const Instruction& definition = module.definition(id);
  return definition.type != Id::none && is_int32(Type(module, definition.type));
}

Type in_floats(Type type) {
  Module& module = type.module();
  if (type.is_pointer()) {
    return in_floats(type.pointee()).pointer(type.storage_class());
  }
  if (type.is(Op::OpTypeArray)) {
    const Id length = type.definition().id(1);
    return {module, module.intern(Op::OpTypeArray, Id::none, {in_floats(type.element()), length})};
  }
  return type.with_scalar(Type::floating(module));
}

bool is_plain_int32_constant(Module& module, Id id) {
  return module.definition(id).is(Op::OpConstant, Op::OpConstantNull, Op::OpConstantComposite) &&
         is_int32_value(module, id);
}

Id float_constant(Module& module, Id id) {
  const Instruction& constant = module.definition(id);
  const Type type = in_floats(type_of(module, id));
  const auto convert = [&](Type to, Id scalar) {
    return constant_float(to, static_cast<int32_t>(known_integer(module, scalar).value_or(0)));
  };
  if (!constant.is(Op::OpConstantComposite)) {
    return convert(type, id);
  }
  std::vector<ir::Operand> components;
  components.reserve(constant.operands.size());
  for (ir::Operand component : constant.operands) {
    components.emplace_back(convert(type.scalar(), component.id()));
  }
  return constant_composite(type, components);
}

Value to_float(Value integer) {
  return integer.builder().emit(Op::OpConvertSToF, in_floats(integer.type()), {integer});
}

Value to_integer(Value number, Type type) {
  Builder& b = number.builder();
  const auto constant = [&](double value) { return ir::Term(value).like(b, number.type()); };
  const double largest = (type.is_signed() ? two_to_31 : two_to_32) * (1 - 0x1p-24);
  number = glsl(GLSLstd450NClamp, {number, constant(-two_to_31), constant(largest)});
  if (!type.is_signed()) {
    const Value fits = number < two_to_31;
    number = select(fits, number, precise(number - two_to_32));
  }
  return b.emit(Op::OpConvertFToS, type, {number});
}

bool has_float_form(Module& module, const Instruction& instruction) {
  switch (instruction.opcode) {
    case Op::OpIAdd:
    case Op::OpISub:
    case Op::OpIMul:
    case Op::OpSDiv:
    case Op::OpUDiv:
    case Op::OpSRem:
    case Op::OpSMod:
    case Op::OpUMod:
    case Op::OpSNegate:
    case Op::OpIEqual:
    case Op::OpINotEqual:
    case Op::OpSLessThan:
    case Op::OpULessThan:
    case Op::OpSLessThanEqual:
    case Op::OpULessThanEqual:
    case Op::OpSGreaterThan:
    case Op::OpUGreaterThan:
    case Op::OpSGreaterThanEqual:
    case Op::OpUGreaterThanEqual:
      return is_int32_value(module, instruction.id(0));
    case Op::OpConvertSToF:
    case Op::OpConvertUToF:
      return is_int32_value(module, instruction.id(0)) &&
             is_ieee_float(Type(module, instruction.type));
    case Op::OpConvertFToS:
    case Op::OpConvertFToU:
      return is_int32(Type(module, instruction.type)) &&
             is_ieee_float(type_of(module, instruction.id(0)));
    case Op::OpExtInst:
      break;
    default:
      return false;
  }
  switch (glsl_instruction(instruction).value_or(GLSLstd450Bad)) {
    case GLSLstd450SAbs:
    case GLSLstd450SSign:
    case GLSLstd450SMin:
    case GLSLstd450UMin:
    case GLSLstd450SMax:
    case GLSLstd450UMax:
    case GLSLstd450SClamp:
    case GLSLstd450UClamp:
      return is_int32(Type(module, instruction.type));
    default:
      return false;
  }
}

Value emit_float_form(Builder& b, const Instruction& instruction, bool is_whole) {
  if (instruction.is(Op::OpExtInst)) {
    return emit_extended(b, instruction);
  }
  const auto operand = [&](size_t index) {
    const Value number = b.value(instruction.id(index));
    return reads_as_unsigned(instruction) ? as_unsigned(number) : number;
  };
  const Value first = operand(0);
  const Type result(b.module(), instruction.type);
  switch (instruction.opcode) {
    case Op::OpSNegate:
      return -first;
    case Op::OpConvertFToS:
    case Op::OpConvertFToU:
      return convert(is_whole ? first : glsl(GLSLstd450Trunc, {first}), result);
    case Op::OpConvertSToF:
    case Op::OpConvertUToF:
      // 0 * -1 is -0 in floats, which no integer converts to.
      return convert(select(first == 0, 0, first), result);
    default:
      return emit_binary(instruction, first, operand(1));
  }
}

}  // namespace downshift::passes::int_to_float
