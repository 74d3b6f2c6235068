#include "passes/types/representation.h"

#include <bit>

#include "passes/ir/constants.h"
#include "passes/ir/error.h"

namespace downshift::passes::types {
namespace {

constexpr uint32_t half_sign = 0x8000;
constexpr uint32_t half_infinity = 0x7C00;
constexpr uint32_t smallest_normal_half = 0x0400;
constexpr uint32_t extra_fraction_bits = 23 - 10;
constexpr uint32_t extra_bias = (127 - 15) << 23;
constexpr double subnormal_unit = 0x1p-24;

uint32_t float_bits_of_half(uint32_t half) {
  const uint32_t magnitude = half & (half_sign - 1);
  uint32_t bits = (magnitude << extra_fraction_bits) + extra_bias;
  if (magnitude >= half_infinity) {
    bits += extra_bias;
  } else if (magnitude < smallest_normal_half) {
    bits = std::bit_cast<uint32_t>(static_cast<float>(magnitude * subnormal_unit));
  }
  return bits | (half & half_sign) << 16;
}

}  // namespace

Type representation_of(Type emulated) {
  Module& module = emulated.module();
  if (emulated.is(Op::OpTypeMatrix)) {
    if (!emulated.element().is_vector()) {
      throw ir::Error("the columns of " + to_string(emulated.definition()) + " are not vectors");
    }
    const Type column = representation_of(emulated.element());
    const uint32_t columns = emulated.element_count();
    return column.is_vector() ? Type(module, module.intern(Op::OpTypeMatrix, Id::none,
                                                           {column, ir::Literal{columns}}))
                              : column.array(columns);
  }
  if (emulated.width() == 64) {
    const Type words = Type::uint(module).vector(2);
    return emulated.is_vector() ? words.array(emulated.components()) : words;
  }
  return emulated.with_scalar(emulated.is_float() ? Type::floating(module) : Type::uint(module));
}

Id held_constant(Module& module, const Instruction& constant) {
  const Type type(module, constant.type);
  const Type held = representation_of(type);
  const uint32_t low = constant.literal(0);
  if (type.width() == 64) {
    return ir::constant_composite(held, {ir::constant_bits(held.scalar(), low),
                                         ir::constant_bits(held.scalar(), constant.literal(1))});
  }
  return ir::constant_bits(
      held, type.is_float() ? float_bits_of_half(low) : low & low_mask(type.width()));
}

Value unwrap(Value emulated) {
  Builder& b = emulated.builder();
  const Type type = emulated.type();
  const Type held = representation_of(type);
  const Instruction& source = b.module().definition(emulated.id());
  if (source.is(Op::OpConstant)) {
    return b.value(held_constant(b.module(), source));
  }
  if (source.is(Op::OpConstantComposite) && type.is_vector()) {
    return b.construct(held, [&](uint32_t i) {
      const Instruction& component = b.module().definition(source.id(i));
      return component.is(Op::OpConstant) ? b.value(held_constant(b.module(), component))
                                          : b.zero(held.element());  // Null or undefined.
    });
  }
  if (source.is(Op::OpCopyObject) && type_of(b.module(), source.id(0)) == held) {
    return b.value(source.id(0));
  }
  return b.emit(Op::OpCopyObject, held, {emulated});
}

Value wrap(Value held, Type emulated) {
  return held.builder().emit(Op::OpCopyObject, emulated, {held});
}

Value per_component(Type result, Values operands, ir::FunctionRef<Value(Values)> compute) {
  if (operands.empty()) {
    throw ir::Error("an operation on " + to_string(result.definition()) + " is given no value");
  }
  return operands.front().builder().construct(result, [&](uint32_t i) {
    std::vector<Value> scalars;
    scalars.reserve(operands.size());
    for (const Value& operand : operands) {
      scalars.push_back(operand.type().is_vector() ? operand[i] : operand);
    }
    return bitcast(compute(scalars), result.scalar());  // Signedness may differ.
  });
}

std::vector<Value> arguments_of(Builder& b, const Instruction& instruction) {
  std::vector<Value> arguments;
  for (ir::Operand operand : instruction.operands) {
    if (operand.is_id() && b.module().definition(operand.id()).type != Id::none) {
      arguments.push_back(b.value(operand.id()));
    }
  }
  return arguments;
}

Value half_from_bits(Value bits) {
  const Type floats = bits.type().with_scalar(bits.builder().floating());
  const Value magnitude = bits & (half_sign - 1);
  const Value shifted = magnitude << extra_fraction_bits;
  const Value normal = shifted + select(magnitude >= half_infinity, 2 * extra_bias, extra_bias);
  const Value units = bits.builder().emit(Op::OpConvertSToF, floats, {magnitude});
  const Value subnormal = bitcast(units * subnormal_unit, bits.type());
  const Value positive = select(magnitude < smallest_normal_half, subnormal, normal);
  return bitcast(positive | (bits & half_sign) << 16, floats);
}

Value half_to_bits(Value half_as_float) {
  Builder& b = half_as_float.builder();
  const Type words = half_as_float.type().with_scalar(b.uint());
  const Value bits = bitcast(half_as_float, words);
  const Value magnitude = bits & 0x7FFFFFFF;

  const Value bias = select(magnitude >= 0x7F800000, 2 * extra_bias, extra_bias);
  const Value normal = (magnitude - bias) >> extra_fraction_bits;
  // Adding a half puts the units of a subnormal, exactly, in the last place.
  const Value subnormal = bitcast(bitcast(magnitude, half_as_float.type()) + 0.5, words) & 0x3FF;
  const Value positive =
      select(magnitude < float_bits_of_half(smallest_normal_half), subnormal, normal);
  return positive | ((bits >> 16) & half_sign);
}

void throw_unsupported(const Instruction& instruction, Feature feature) {
  std::string what = describe(instruction);
  if (instruction.is(Op::OpExtInst)) {
    what += ", number " + std::to_string(instruction.literal(1)) + " of " +
            instruction.module().definition(instruction.id(0)).string(0) + ',';
  }
  const std::string name(name_of(feature));
  throw ir::Error(what + " cannot be done while " + name +
                  " is emulated. Use 32-bit types for it, or a driver that has " + name +
                  ", without naming that in `force_lower`; `downshift info` shows what is hidden "
                  "along with an emulated type");
}

}  // namespace downshift::passes::types
