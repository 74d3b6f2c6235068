#include "passes/ir/constants.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace downshift::ir {
namespace {

using spv::Op;

uint64_t low_bits(uint64_t bits, uint32_t width) {
  return width == 64 ? bits : bits & ((uint64_t{1} << width) - 1);
}

uint64_t half_bits(double value) {
  constexpr uint64_t infinity = 0x7C00;
  const uint64_t sign = std::signbit(value) ? 0x8000 : 0;
  if (!std::isfinite(value)) {
    return sign | infinity | (std::isnan(value) ? 0x200 : 0);
  }
  // Count in units of the last place. The leading one then adds itself to the exponent field, and
  // so does a carry from rounding.
  const int exponent = value == 0 ? -14 : std::max(std::ilogb(value), -14);
  const auto units =
      static_cast<uint64_t>(std::nearbyint(std::ldexp(std::abs(value), 10 - exponent)));
  return sign | std::min((static_cast<uint64_t>(exponent + 14) << 10) + units, infinity);
}

}  // namespace

Id constant_bits(Type type, uint64_t bits) {
  Module& module = type.module();
  if (type.is_vector()) {
    const uint32_t count = type.components();
    return constant_composite(type,
                              std::vector<Operand>(count, constant_bits(type.scalar(), bits)));
  }
  if (type.is_bool()) {
    return module.intern(bits != 0 ? Op::OpConstantTrue : Op::OpConstantFalse, type.id(), {});
  }

  const uint32_t width = type.width();
  bits = low_bits(bits, width);
  if (type.is_signed() && (bits >> (width - 1)) != 0) {
    bits |= ~low_bits(~uint64_t{0}, width);  // A narrow literal is sign-extended to its word.
  }
  const auto low = Literal{static_cast<uint32_t>(bits)};
  const auto high = Literal{static_cast<uint32_t>(bits >> 32)};
  return width == 64 ? module.intern(Op::OpConstant, type.id(), {low, high})
                     : module.intern(Op::OpConstant, type.id(), {low});
}

Id constant_float(Type type, double value) {
  switch (type.width()) {
    case 64:
      return constant_bits(type, std::bit_cast<uint64_t>(value));
    case 32:
      return constant_bits(type, std::bit_cast<uint32_t>(static_cast<float>(value)));
    default:
      return constant_bits(type, half_bits(value));
  }
}

Id constant_composite(Type type, Operands elements) {
  return type.module().intern(Op::OpConstantComposite, type.id(), elements);
}

Id constant_null(Type type) {
  return type.module().intern(Op::OpConstantNull, type.id(), {});
}

Id undefined(Type type) {
  return type.module().intern(Op::OpUndef, type.id(), {});
}

std::optional<uint64_t> known_integer(Module& module, Id id) {
  const Instruction& constant = module.definition(id);
  if (!constant.is(Op::OpConstant, Op::OpConstantNull)) {
    return std::nullopt;
  }
  const Type type(module, constant.type);
  if (!type.is(Op::OpTypeInt)) {
    return std::nullopt;
  }
  if (constant.is(Op::OpConstantNull)) {
    return 0;
  }
  const uint64_t high = type.width() == 64 ? constant.literal(1) : 0;
  return low_bits(high << 32 | constant.literal(0), type.width());
}

bool is_constant(const Module& module, Id id) {
  return module.definition(id).is(Op::OpConstant, Op::OpConstantTrue, Op::OpConstantFalse,
                                  Op::OpConstantComposite, Op::OpConstantCompositeReplicateEXT,
                                  Op::OpConstantNull, Op::OpSpecConstant, Op::OpSpecConstantTrue,
                                  Op::OpSpecConstantFalse, Op::OpSpecConstantComposite,
                                  Op::OpSpecConstantCompositeReplicateEXT, Op::OpSpecConstantOp);
}

}  // namespace downshift::ir
