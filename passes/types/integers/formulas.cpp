#include "passes/ir/builder/glsl_instruction.h"
#include "passes/types/integers/integers.h"
#include "passes/types/representation.h"

namespace downshift::passes::types {
namespace {

using ir::Signedness;

// The builder's operators go by the sign of the type, but these instructions go by their name.
Value as(Signedness signedness, Value value) {
  const Type type = value.type();
  return bitcast(value, type.with_scalar(Type::integer(type.module(), type.width(), signedness)));
}

Value as_signed(Value value) {
  return as(Signedness::is_signed, value);
}

Value as_unsigned(Value value) {
  return as(Signedness::is_unsigned, value);
}

Value lesser(Value a, Value b) {
  return select(a < b, a, b);
}

Value greater(Value a, Value b) {
  return select(a < b, b, a);
}

// The words of an integer, lowest first. A narrow one has a single word.
std::vector<Value> words_of(Value value) {
  std::vector<Value> words = {to_index(value)};
  if (value.type().width() == 64) {
    words.push_back(to_index(as_unsigned(value) >> 32));
  }
  return words;
}

// The searches give all ones where they find nothing, which the `| 32` leaves alone.
Value lowest_bit(Value value) {
  const std::vector<Value> words = words_of(value);
  const Value low = find_lsb(words[0]);
  return words.size() == 1 ? low : min(low, find_lsb(words[1]) | 32);
}

Value highest_bit(Value value) {
  const std::vector<Value> words = words_of(value);
  const Value low = find_msb(words[0]);
  return words.size() == 1 ? low : select(words[1] == 0, low, find_msb(words[1]) | 32);
}

Value count_bits(Value value) {
  const std::vector<Value> words = words_of(value);
  return words.size() == 1 ? bit_count(words[0]) : bit_count(words[0]) + bit_count(words[1]);
}

Value reverse_bits(Value value) {
  const Type type = value.type();
  const auto reversed = [](Value word) {
    return word.builder().emit(Op::OpBitReverse, word.type(), {word});
  };
  const std::vector<Value> words = words_of(value);
  if (words.size() == 1) {
    return convert(reversed(words[0]) >> (32 - type.width()), type);
  }
  const Value high = convert(reversed(words[0]), type) << 32;
  return high | convert(reversed(words[1]), type);
}

// `count` ones. A field may be as wide as the type, and a shift may not.
Value field_mask(Type type, Value count) {
  Builder& b = count.builder();
  const Value bits = to_index(count);
  return select(bits < type.width(), (b.one(type) << bits) - 1, b.constant(type, ~uint64_t{0}));
}

Value extract_field(Value base, Value offset, Value count, Signedness signedness) {
  const Value mask = field_mask(base.type(), count);
  const Value field = (base >> to_index(offset)) & mask;
  if (signedness == Signedness::is_unsigned) {
    return field;
  }
  const Value sign = mask ^ (mask >> 1);
  return (field ^ sign) - sign;
}

Value insert_field(Value base, Value field, Value offset, Value count) {
  const Value shift = to_index(offset);
  const Value mask = field_mask(base.type(), count) << shift;
  return base ^ ((base ^ (field << shift)) & mask);
}

// Long multiplication in digits of half the width, whose products fit the type.
Value upper_product(Value a, Value b, Signedness signedness) {
  const uint32_t digit = a.type().width() / 2;
  const uint64_t mask = (uint64_t{1} << digit) - 1;
  const Value a_low = a & mask;
  const Value a_high = a >> digit;
  const Value b_low = b & mask;
  const Value b_high = b >> digit;
  const Value partial = a_high * b_low + ((a_low * b_low) >> digit);
  const Value middle = a_low * b_high + (partial & mask);
  const Value upper = a_high * b_high + (partial >> digit) + (middle >> digit);
  if (signedness == Signedness::is_unsigned) {
    return upper;
  }
  // Taken as unsigned, a negative factor is 2^width too large.
  return upper - select(as_signed(a) < 0, b, 0) - select(as_signed(b) < 0, a, 0);
}

Value two_results(Op opcode, Type type, Value a, Value b) {
  const auto results = [&](Value first, Value second) {
    return a.builder().construct(
        type, {bitcast(first, type.element(0)), bitcast(second, type.element(1))});
  };
  switch (opcode) {
    case Op::OpIAddCarry: {
      const Value sum = a + b;
      return results(sum, convert(sum < a, a.type()));
    }
    case Op::OpISubBorrow:
      return results(a - b, convert(a < b, a.type()));
    case Op::OpUMulExtended:
      return results(a * b, upper_product(a, b, Signedness::is_unsigned));
    default:
      return results(a * b, upper_product(a, b, Signedness::is_signed));
  }
}

Value saturating_add(Value a, Value b, Signedness signedness) {
  const Value sum = a + b;
  if (signedness == Signedness::is_unsigned) {
    return select(as_unsigned(sum) < a, ~uint64_t{0}, sum);
  }
  const uint32_t top = a.type().width() - 1;
  const Value overflows = as_signed((sum ^ a) & (sum ^ b)) < 0;
  const Value limit = (as_signed(a) >> top) ^ ((uint64_t{1} << top) - 1);
  return select(overflows, bitcast(limit, a.type()), sum);
}

// A scalar operand of a dot product is four packed bytes.
Value dot_operand(Value operand, Type result, Signedness signedness) {
  Builder& b = operand.builder();
  if (!operand.type().is_vector()) {
    const Value word = as(signedness, operand);
    operand = b.construct(word.type().vector(4),
                          [&](uint32_t i) { return (word << (24 - 8 * i)) >> 24; });
  }
  return resize(operand, operand.type().with_scalar(result), signedness);
}

Value dot_product(const Instruction& instruction, Type type, const std::vector<Value>& arguments) {
  const auto signed_if = [](bool holds) {
    return holds ? Signedness::is_signed : Signedness::is_unsigned;
  };
  const Signedness first = signed_if(!instruction.is(Op::OpUDot, Op::OpUDotAccSat));
  const Signedness second = signed_if(instruction.is(Op::OpSDot, Op::OpSDotAccSat));
  const Value a = dot_operand(arguments.at(0), type, first);
  const Value products = a * dot_operand(arguments.at(1), type, second);
  Value sum = products[0];
  for (uint32_t i = 1; i < products.type().components(); ++i) {
    sum = sum + products[i];
  }
  return arguments.size() == 2 ? sum : saturating_add(sum, arguments[2], first);
}

std::optional<Value> extended_instruction(GLSLstd450 which, Type type,
                                          const std::vector<Value>& arguments) {
  const auto u = [&](size_t i) { return as_unsigned(arguments.at(i)); };
  const auto s = [&](size_t i) { return as_signed(arguments.at(i)); };
  switch (which) {
    case GLSLstd450SAbs:
      return greater(s(0), -s(0));
    case GLSLstd450SSign:
      return select(s(0) < 0, -1, convert(s(0) != 0, type));
    case GLSLstd450UMin:
      return lesser(u(0), u(1));
    case GLSLstd450SMin:
      return lesser(s(0), s(1));
    case GLSLstd450UMax:
      return greater(u(0), u(1));
    case GLSLstd450SMax:
      return greater(s(0), s(1));
    case GLSLstd450UClamp:
      return lesser(greater(u(0), u(1)), u(2));
    case GLSLstd450SClamp:
      return lesser(greater(s(0), s(1)), s(2));
    case GLSLstd450FindILsb:
      return resize(lowest_bit(u(0)), type, Signedness::is_signed);
    case GLSLstd450FindUMsb:
      return resize(highest_bit(u(0)), type, Signedness::is_signed);
    case GLSLstd450FindSMsb:
      return resize(highest_bit(select(s(0) < 0, ~u(0), u(0))), type, Signedness::is_signed);
    default:
      return std::nullopt;
  }
}

std::optional<Value> expand(Builder& b, const Instruction& instruction) {
  const Type type(b.module(), instruction.type);
  const std::vector<Value> arguments = arguments_of(b, instruction);
  const auto at = [&](size_t i) { return arguments.at(i); };
  const auto u = [&](size_t i) { return as_unsigned(at(i)); };
  if (const auto which = glsl_instruction(instruction)) {
    return extended_instruction(*which, type, arguments);
  }
  switch (instruction.opcode) {
    case Op::OpExpectKHR:
      return at(0);
    case Op::OpBitCount:
      return resize(count_bits(at(0)), type, Signedness::is_unsigned);
    case Op::OpBitReverse:
      return reverse_bits(u(0));
    case Op::OpBitFieldUExtract:
      return extract_field(u(0), at(1), at(2), Signedness::is_unsigned);
    case Op::OpBitFieldSExtract:
      return extract_field(u(0), at(1), at(2), Signedness::is_signed);
    case Op::OpBitFieldInsert:
      return insert_field(u(0), u(1), at(2), at(3));
    case Op::OpIAddCarry:
    case Op::OpISubBorrow:
    case Op::OpUMulExtended:
    case Op::OpSMulExtended:
      return two_results(instruction.opcode, type, u(0), u(1));
    case Op::OpSDot:
    case Op::OpUDot:
    case Op::OpSUDot:
    case Op::OpSDotAccSat:
    case Op::OpUDotAccSat:
    case Op::OpSUDotAccSat:
      return dot_product(instruction, type, arguments);
    default:
      return std::nullopt;
  }
}

}  // namespace

Change expand_integer_formulas(Module& module, const Emulation& emulation) {
  return rewrite(module, [&](Builder& b, Instruction& instruction) -> std::optional<Value> {
    if (instruction.type == Id::none || instruction.operands.empty()) {
      return std::nullopt;
    }
    const size_t subject = instruction.is(Op::OpExtInst) ? 2 : 0;
    const auto is_emulated_integer = [&](Id type) {
      return type != Id::none && Type(module, type).is_integer() &&
             emulation.covers(Type(module, type));
    };
    const bool has_subject =
        subject < instruction.operands.size() && instruction.operands[subject].is_id();
    if (!is_emulated_integer(instruction.type) &&
        !(has_subject && is_emulated_integer(module.definition(instruction.id(subject)).type))) {
      return std::nullopt;
    }
    return expand(b, instruction);
  });
}

}  // namespace downshift::passes::types
