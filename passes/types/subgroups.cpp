#include "passes/types/subgroups.h"

#include "passes/subgroup/arithmetic.h"
#include "passes/subgroup/capabilities.h"
#include "passes/types/representation.h"
#include "passes/types/word_pair.h"

namespace downshift::passes::types {
namespace {

using subgroup::repeat_on;

bool is_legacy(const Instruction& instruction) {
  return instruction.is(Op::OpSubgroupReadInvocationKHR, Op::OpSubgroupFirstInvocationKHR);
}

// Whether each bit of the result depends on the same bit of the operands alone.
bool is_bitwise(const Instruction& instruction) {
  return subgroup::is_move(instruction) ||
         instruction.is(Op::OpGroupNonUniformBitwiseAnd, Op::OpGroupNonUniformBitwiseOr,
                        Op::OpGroupNonUniformBitwiseXor);
}

// Applies an operation to the representation, in parts that a subgroup operation takes.
Value on_representation(Value value, ir::FunctionRef<Value(Value)> operation) {
  const Type type = value.type();
  if (type.width() < 32) {
    return wrap(operation(unwrap(value)), type);
  }
  return per_component(type, {value},
                       [&](Values one) { return wrap(operation(unwrap(one[0])), type.scalar()); });
}

Value legacy_move(Builder& b, const Instruction& instruction) {
  std::vector<ir::Operand> operands(instruction.operands.begin(), instruction.operands.end());
  return on_representation(b.value(instruction.id(0)), [&](Value held) {
    operands.front() = held;
    return b.emit(instruction.opcode, held.type(), operands);
  });
}

Value all_equal(Value value) {
  Builder& b = value.builder();
  const auto vote = [&](Op opcode, Value operand) {
    return subgroup::emit_in_subgroup(b, opcode, b.boolean(), {operand});
  };
  const Type type = value.type();
  // Floats are equal if their bits are, except that -0 is +0 and NaN is nothing.
  const Value canonical = type.is_float() ? select(value == 0, 0, value) : value;
  Value result =
      type.is_float() ? vote(Op::OpGroupNonUniformAll, all(value == value)) : b.one(b.boolean());
  // Word by word, since SwiftShader compares only the first component of a vector.
  for (uint32_t i = 0; i < type.components(); ++i) {
    const Value words = unwrap(canonical[i]);
    for (uint32_t word = 0; word < words.type().components(); ++word) {
      result = result && vote(Op::OpGroupNonUniformAllEqual, words[word]);
    }
  }
  return result;
}

Value narrow_integer_arithmetic(Value value, const Instruction& instruction) {
  const uint32_t width = value.type().width();
  const Value word = unwrap(value);
  if (!instruction.is(Op::OpGroupNonUniformSMin, Op::OpGroupNonUniformSMax)) {
    return wrap(repeat_on(word, instruction) & low_mask(width), value.type());
  }
  // At the top of a word it has its own sign, and the word's identity has its identity there.
  return wrap(repeat_on(word << (32 - width), instruction) >> (32 - width), value.type());
}

// Limbs of 24 bits leave room for the carries of 256 lanes.
Value wide_sum(Value scalar, const Instruction& instruction) {
  Builder& b = scalar.builder();
  const WordPair x = WordPair::of(scalar);
  const Value middle = shift_right(x, b.u32(24), ir::Signedness::is_unsigned).low;
  const Value limbs = b.construct(b.uint().vector(3), {x.low, middle, x.high >> 16}) & 0xFFFFFF;
  const Value sums = repeat_on(limbs, instruction);
  const WordPair outer{sums[0], sums[2] << 16};
  return (outer + shift_left({sums[1], b.u32(0)}, b.u32(24))).as(scalar.type());
}

std::optional<Value> lower(Builder& b, const Instruction& instruction) {
  const Value value = subgroup::subject_of(b, instruction);
  const Type type = value.type();
  if (instruction.is(Op::OpGroupNonUniformAllEqual)) {
    return all_equal(value);
  }
  if (type.width() < 32 && subgroup::is_arithmetic(instruction)) {
    return type.is_float() ? convert(repeat_on(unwrap(value), instruction), type)
                           : narrow_integer_arithmetic(value, instruction);
  }
  if (instruction.is(Op::OpGroupNonUniformIAdd)) {
    return per_component(type, {value}, [&](Values one) { return wide_sum(one[0], instruction); });
  }
  return on_representation(value, [&](Value held) { return repeat_on(held, instruction); });
}

}  // namespace

Change lower_subgroup_operands(Module& module, const Emulation& emulation,
                               const subgroup::Device& device) {
  if (!subgroup::declares_subgroups(module.header)) {
    return Change::unchanged;
  }
  const auto has_emulated_subject = [&](const Instruction& instruction) {
    return subgroup::feature_of(instruction) &&
           emulation.covers(type_of(module, instruction.id(subgroup::subject_index(instruction))));
  };

  const Change folded =
      rewrite(module, [&](Builder& b, Instruction& instruction) -> std::optional<Value> {
        const bool needs_folding =
            has_emulated_subject(instruction) && subgroup::is_arithmetic(instruction) &&
            Type(module, instruction.type).width() == 64 && !is_bitwise(instruction) &&
            !instruction.is(Op::OpGroupNonUniformIAdd);
        return needs_folding ? std::optional(fold_through_moves(b, instruction, device))
                             : std::nullopt;
      });
  if (folded == Change::changed) {
    subgroup::settle_capabilities(module);
  }

  return folded |
         rewrite(module, [&](Builder& b, Instruction& instruction) -> std::optional<Value> {
           if (is_legacy(instruction) && emulation.covers(Type(module, instruction.type))) {
             return legacy_move(b, instruction);
           }
           return has_emulated_subject(instruction) ? lower(b, instruction) : std::nullopt;
         });
}

}  // namespace downshift::passes::types
