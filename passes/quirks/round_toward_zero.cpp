#include "passes/quirks/round_toward_zero.h"

#include "passes/ir/builder/glsl_instruction.h"
#include "passes/ir/decorations.h"
#include "passes/quirks/float_rules.h"
#include "passes/quirks/halves.h"
#include "passes/quirks/narrowing.h"

namespace downshift::passes::quirks {
namespace {

using ir::glsl;
using ir::Instruction;
using ir::Type;
using ir::Value;
using spv::Op;

Value magnitude_of(Value x) {
  return glsl(GLSLstd450FAbs, {x});
}

// Any number as a float that is no further from zero, and with no half between the two. An integer
// that a float must round is beyond every half anyway.
Value float_toward_zero(Value number) {
  const Value rounded = convert(number, number.type().with_scalar(number.builder().floating()));
  if (float_width(number.type()) != 64) {
    return rounded;
  }
  // Only a float with no more digits than a half can have been rounded across one. Dropping the
  // other digits also keeps a driver from cancelling the two conversions.
  const Value bits = bitcast(rounded, rounded.type().with_scalar(number.builder().uint()));
  const Value leading_digits = bitcast(bits & ~0x1FFFU, rounded.type());
  const Value went_up = magnitude_of(convert(leading_digits, number.type())) > magnitude_of(number);
  return bitcast(select(went_up, bits - 1, bits), rounded.type());
}

Value truncate_to_half(Value number) {
  return number.builder().call("truncate_to_half", {number}, [](ir::Builder&, Value x) {
    return truncated_half(float_toward_zero(x), Subnormals::rounded);
  });
}

// OpQuantizeToF16 must give infinity for what is too large, where a conversion need not.
Value truncate_in_range(Value x) {
  const Value is_in_range = magnitude_of(x) < 0x1p16;
  return select(is_in_range, truncate_to_half(x), x);
}

bool has_rounding_mode(const Instruction& instruction) {
  return has_float_mode(instruction, spv::ExecutionMode::RoundingModeRTE, 16) ||
         has_float_mode(instruction, spv::ExecutionMode::RoundingModeRTZ, 16) ||
         ir::Decorations(instruction.module(), instruction.result())
             .has(spv::Decoration::FPRoundingMode);
}

bool converts_to_half(const Instruction& instruction) {
  ir::Module& module = instruction.module();
  return instruction.is(Op::OpFConvert, Op::OpConvertSToF, Op::OpConvertUToF) &&
         float_width(Type(module, instruction.type)) == 16 &&
         (!instruction.is(Op::OpFConvert) || float_width(type_of(module, instruction.id(0))) > 16);
}

bool writes_half_texel(const Instruction& instruction) {
  ir::Module& module = instruction.module();
  if (!instruction.is(Op::OpImageWrite) || float_width(type_of(module, instruction.id(2))) != 32) {
    return false;
  }
  const auto format = type_of(module, instruction.id(0)).definition().literal<spv::ImageFormat>(6);
  return format == spv::ImageFormat::R16f || format == spv::ImageFormat::Rg16f ||
         format == spv::ImageFormat::Rgba16f;
}

void truncate_conversion(Instruction& conversion) {
  ir::Builder b = ir::Builder::before(conversion);
  Value number = b.value(conversion.id(0));
  if (!conversion.is(Op::OpFConvert)) {
    // The opcode says how to read the integer, whatever the signedness of its type.
    number = b.emit(conversion.opcode, number.type().with_scalar(b.floating()), {number});
  }
  conversion.become(Op::OpFConvert, {truncate_to_half(number)});
}

ir::Change truncate(Instruction& instruction) {
  if (converts_to_half(instruction)) {
    truncate_conversion(instruction);
  } else if (ir::glsl_instruction(instruction) == GLSLstd450PackHalf2x16 ||
             writes_half_texel(instruction)) {
    adjust_operand(instruction, 2, [](Value x) { return truncate_to_half(x); });
  } else if (instruction.is(Op::OpQuantizeToF16)) {
    adjust_operand(instruction, 0, [](Value x) { return truncate_in_range(x); });
  } else {
    return ir::Change::unchanged;
  }
  return ir::Change::changed;
}

}  // namespace

ir::Change round_toward_zero(ir::Module& module) {
  ir::Change change = ir::Change::unchanged;
  for_each_instruction(module, [&](Instruction& instruction) {
    if (!has_rounding_mode(instruction)) {
      change |= truncate(instruction);
    }
  });
  return change;
}

}  // namespace downshift::passes::quirks
