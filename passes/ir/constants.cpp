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

struct LiteralWords {
  std::array<Operand, 2> words;
  size_t count;

  Operands operands() const { return {words.data(), count}; }
};

LiteralWords literal_words(Type type, uint64_t bits) {
  const uint32_t width = type.width();
  bits = low_bits(bits, width);
  if (type.is_signed() && (bits >> (width - 1)) != 0) {
    bits |= ~low_bits(~uint64_t{0}, width);  // A narrow literal is sign-extended to its word.
  }
  return {{Literal{static_cast<uint32_t>(bits)}, Literal{static_cast<uint32_t>(bits >> 32)}},
          width == 64 ? 2U : 1U};
}

double half_value(uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 0x3FF);
  double magnitude = std::ldexp(exponent == 0 ? 2 * fraction : 1024 + fraction, exponent - 25);
  if (exponent == 31) {
    magnitude = fraction == 0 ? HUGE_VAL : std::nan("");
  }
  return (bits & 0x8000) != 0 ? -magnitude : magnitude;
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
  return module.intern(Op::OpConstant, type.id(), literal_words(type, bits).operands());
}

Id constant_float(Type type, double value) {
  return constant_bits(type, float_to_bits(value, type.width()));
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

uint64_t float_to_bits(double value, uint32_t width) {
  if (width == 16) {
    return half_bits(value);
  }
  return width == 64 ? std::bit_cast<uint64_t>(value)
                     : std::bit_cast<uint32_t>(static_cast<float>(value));
}

double bits_to_float(uint64_t bits, uint32_t width) {
  if (width == 16) {
    return half_value(bits);
  }
  return width == 64 ? std::bit_cast<double>(bits)
                     : std::bit_cast<float>(static_cast<uint32_t>(bits));
}

std::vector<Operand> number_literal(Type type, uint64_t bits) {
  const LiteralWords literal = literal_words(type, bits);
  return {literal.operands().begin(), literal.operands().end()};
}

std::optional<uint64_t> known_bits(Module& module, Id id) {
  const Instruction& constant = module.definition(id);
  switch (constant.opcode) {
    case Op::OpConstantTrue:
      return 1;
    case Op::OpConstantFalse:
      return 0;
    case Op::OpConstantNull:
      return Type(module, constant.type).is_scalar() ? std::optional<uint64_t>(0) : std::nullopt;
    case Op::OpConstant: {
      const uint32_t width = Type(module, constant.type).width();
      const uint64_t high = width == 64 ? constant.literal(1) : 0;
      return low_bits(high << 32 | constant.literal(0), width);
    }
    default:
      return std::nullopt;
  }
}

std::optional<uint64_t> known_integer(Module& module, Id id) {
  const std::optional<uint64_t> bits = known_bits(module, id);
  return bits && type_of(module, id).is_integer() ? bits : std::nullopt;
}

bool is_constant(const Module& module, Id id) {
  return module.definition(id).is(Op::OpConstant, Op::OpConstantTrue, Op::OpConstantFalse,
                                  Op::OpConstantComposite, Op::OpConstantCompositeReplicateEXT,
                                  Op::OpConstantNull, Op::OpSpecConstant, Op::OpSpecConstantTrue,
                                  Op::OpSpecConstantFalse, Op::OpSpecConstantComposite,
                                  Op::OpSpecConstantCompositeReplicateEXT, Op::OpSpecConstantOp);
}

}  // namespace downshift::ir
