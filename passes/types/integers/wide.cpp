#include <bit>

#include "passes/types/integers/integers.h"
#include "passes/types/library/library.h"
#include "passes/types/representation.h"
#include "passes/types/word_pair.h"

namespace downshift::passes::types {
namespace {

constexpr auto is_signed = ir::Signedness::is_signed;
constexpr auto is_unsigned = ir::Signedness::is_unsigned;

std::optional<uint32_t> exact_log2(const WordPair& a) {
  const auto low = a.low.known();
  const auto high = a.high.known();
  if (!low || !high || !std::has_single_bit(*high << 32 | *low)) {
    return std::nullopt;
  }
  return static_cast<uint32_t>(std::countr_zero(*high << 32 | *low));
}

WordPair from_library(const char* name, const WordPair& a, const WordPair& b) {
  return WordPair::of_vector(call_library(name, {a.to_vector(), b.to_vector()}));
}

std::optional<WordPair> by_power_of_two(Op opcode, const WordPair& a, uint32_t exponent) {
  Builder& b = a.low.builder();
  const uint64_t mask = (uint64_t{1} << exponent) - 1;
  switch (opcode) {
    case Op::OpIMul:
      return shift_left(a, b.u32(exponent));
    case Op::OpUDiv:
      return shift_right(a, b.u32(exponent), is_unsigned);
    case Op::OpUMod:
      return WordPair{a.low & static_cast<uint32_t>(mask), a.high & (mask >> 32)};
    default:
      return std::nullopt;
  }
}

WordPair arithmetic(Op opcode, const WordPair& a, const WordPair& b) {
  const std::optional<uint32_t> exponent = exact_log2(b);
  if (const auto cheaper = exponent ? by_power_of_two(opcode, a, *exponent) : std::nullopt) {
    return *cheaper;
  }
  switch (opcode) {
    case Op::OpIAdd:
      return a + b;
    case Op::OpISub:
      return a - b;
    case Op::OpIMul:
      return a * b;
    case Op::OpUDiv:
      return from_library("u64_divide", a, b);
    case Op::OpUMod:
      return from_library("u64_remainder", a, b);
    case Op::OpSDiv:
      return from_library("i64_divide", a, b);
    case Op::OpSRem:
      return from_library("i64_remainder", a, b);
    case Op::OpSMod:
      return from_library("i64_modulo", a, b);
    case Op::OpBitwiseAnd:
      return {a.low & b.low, a.high & b.high};
    case Op::OpBitwiseOr:
      return {a.low | b.low, a.high | b.high};
    default:
      return {a.low ^ b.low, a.high ^ b.high};
  }
}

Value comparison(Op opcode, const WordPair& a, const WordPair& b) {
  switch (opcode) {
    case Op::OpIEqual:
      return is_equal(a, b);
    case Op::OpINotEqual:
      return !is_equal(a, b);
    case Op::OpULessThan:
      return is_less(a, b, is_unsigned);
    case Op::OpSLessThan:
      return is_less(a, b, is_signed);
    case Op::OpUGreaterThan:
      return is_less(b, a, is_unsigned);
    case Op::OpSGreaterThan:
      return is_less(b, a, is_signed);
    case Op::OpULessThanEqual:
      return !is_less(b, a, is_unsigned);
    case Op::OpSLessThanEqual:
      return !is_less(b, a, is_signed);
    case Op::OpUGreaterThanEqual:
      return !is_less(a, b, is_unsigned);
    default:
      return !is_less(a, b, is_signed);
  }
}

Value on_scalars(Op opcode, Type result, Values operands) {
  const WordPair a = WordPair::of(operands[0]);
  const Value zero = a.low.builder().u32(0);
  const Value second = operands.back();
  switch (opcode) {
    case Op::OpNot:
      return WordPair{~a.low, ~a.high}.as(result);
    case Op::OpSNegate:
      return (WordPair{zero, zero} - a).as(result);
    case Op::OpShiftLeftLogical:
      return shift_left(a, to_index(second)).as(result);
    case Op::OpShiftRightLogical:
      return shift_right(a, to_index(second), is_unsigned).as(result);
    case Op::OpShiftRightArithmetic:
      return shift_right(a, to_index(second), is_signed).as(result);
    default:
      return result.is_bool() ? comparison(opcode, a, WordPair::of(second))
                              : arithmetic(opcode, a, WordPair::of(second)).as(result);
  }
}

bool is_simple_integer_operation(const Instruction& instruction) {
  return instruction.is(Op::OpSNegate, Op::OpIAdd, Op::OpISub, Op::OpIMul, Op::OpUDiv, Op::OpSDiv,
                        Op::OpUMod, Op::OpSRem, Op::OpSMod) ||
         (instruction.opcode >= Op::OpIEqual && instruction.opcode <= Op::OpSLessThanEqual) ||
         (instruction.opcode >= Op::OpShiftRightLogical && instruction.opcode <= Op::OpNot);
}

}  // namespace

Change lower_wide_integers(Module& module, const Emulation& emulation) {
  if (!emulation.covers(Feature::int64)) {
    return Change::unchanged;
  }
  return rewrite(module, [&](Builder& b, Instruction& instruction) -> std::optional<Value> {
    if (!is_simple_integer_operation(instruction) ||
        arithmetic_feature(type_of(module, instruction.id(0))) != Feature::int64) {
      return std::nullopt;
    }
    const Type type(module, instruction.type);
    return per_component(type, arguments_of(b, instruction), [&](Values scalars) {
      return on_scalars(instruction.opcode, type.scalar(), scalars);
    });
  });
}

}  // namespace downshift::passes::types
