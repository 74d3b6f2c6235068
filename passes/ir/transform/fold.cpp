#include "passes/ir/transform/fold.h"

#include <cmath>
#include <optional>

#include "passes/ir/constants.h"

namespace downshift::ir {
namespace {

using spv::Op;

uint64_t signed_quotient(int64_t a, int64_t b) {
  if (b == 0 || b == -1) {
    return 0 - static_cast<uint64_t>(a);  // The host would trap on INT64_MIN / -1.
  }
  return static_cast<uint64_t>(a / b);
}

uint64_t signed_remainder(int64_t a, int64_t b) {
  return b == 0 || b == -1 ? 0 : static_cast<uint64_t>(a % b);
}

// The remainder with the sign of the divisor.
uint64_t signed_modulo(int64_t a, int64_t b) {
  const uint64_t remainder = signed_remainder(a, b);
  return remainder != 0 && (a < 0) != (b < 0) ? remainder + static_cast<uint64_t>(b) : remainder;
}

uint64_t quantize_to_half(uint64_t bits) {
  constexpr double smallest_normal_half = 0x1p-14;
  const double rounded = bits_to_float(float_to_bits(bits_to_float(bits, 32), 16), 16);
  return float_to_bits(
      std::abs(rounded) < smallest_normal_half ? std::copysign(0, rounded) : rounded, 32);
}

std::optional<bool> predicate(Op opcode, Number a, Number b) {
  switch (opcode) {
    case Op::OpLogicalNot:
      return a.bits == 0;
    case Op::OpIEqual:
    case Op::OpLogicalEqual:
      return a.bits == b.bits;
    case Op::OpINotEqual:
    case Op::OpLogicalNotEqual:
      return a.bits != b.bits;
    case Op::OpULessThan:
      return a.bits < b.bits;
    case Op::OpULessThanEqual:
      return a.bits <= b.bits;
    case Op::OpUGreaterThan:
      return a.bits > b.bits;
    case Op::OpUGreaterThanEqual:
      return a.bits >= b.bits;
    case Op::OpSLessThan:
      return a.as_signed() < b.as_signed();
    case Op::OpSLessThanEqual:
      return a.as_signed() <= b.as_signed();
    case Op::OpSGreaterThan:
      return a.as_signed() > b.as_signed();
    case Op::OpSGreaterThanEqual:
      return a.as_signed() >= b.as_signed();
    default:
      return std::nullopt;
  }
}

std::optional<uint64_t> try_fold(Op opcode, Number a, Number b, uint32_t result_width) {
  const uint64_t shift = b.bits % a.width;
  switch (opcode) {
    case Op::OpUConvert:
      return a.bits;
    case Op::OpSConvert:
      return static_cast<uint64_t>(a.as_signed());
    case Op::OpFConvert:
      return float_to_bits(bits_to_float(a.bits, a.width), result_width);
    case Op::OpQuantizeToF16:
      return quantize_to_half(a.bits);
    case Op::OpSNegate:
      return 0 - a.bits;
    case Op::OpNot:
      return ~a.bits;
    case Op::OpIAdd:
      return a.bits + b.bits;
    case Op::OpISub:
      return a.bits - b.bits;
    case Op::OpIMul:
      return a.bits * b.bits;
    case Op::OpUDiv:
      return b.bits == 0 ? 0 : a.bits / b.bits;
    case Op::OpUMod:
      return b.bits == 0 ? 0 : a.bits % b.bits;
    case Op::OpSDiv:
      return signed_quotient(a.as_signed(), b.as_signed());
    case Op::OpSRem:
      return signed_remainder(a.as_signed(), b.as_signed());
    case Op::OpSMod:
      return signed_modulo(a.as_signed(), b.as_signed());
    case Op::OpShiftLeftLogical:
      return a.bits << shift;
    case Op::OpShiftRightLogical:
      return a.bits >> shift;
    case Op::OpShiftRightArithmetic:
      return static_cast<uint64_t>(a.as_signed() >> shift);
    case Op::OpBitwiseAnd:
    case Op::OpLogicalAnd:
      return a.bits & b.bits;
    case Op::OpBitwiseOr:
    case Op::OpLogicalOr:
      return a.bits | b.bits;
    case Op::OpBitwiseXor:
      return a.bits ^ b.bits;
    default:
      return predicate(opcode, a, b);
  }
}

}  // namespace

bool can_fold(Op opcode) {
  return try_fold(opcode, {0, 32}, {0, 32}, 32).has_value();
}

uint64_t fold(Op opcode, Number a, Number b, uint32_t result_width) {
  return try_fold(opcode, a, b, result_width).value_or(0);
}

}  // namespace downshift::ir
