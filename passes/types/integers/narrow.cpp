#include "passes/types/integers/integers.h"
#include "passes/types/representation.h"

namespace downshift::passes::types {
namespace {

using ir::Signedness;

// How to do an operation in 32 bits.
struct Recipe {
  Signedness operands;
  bool sets_high_bits;
};

constexpr Recipe as_it_is{Signedness::is_unsigned, false};
constexpr Recipe then_truncate{Signedness::is_unsigned, true};
constexpr Recipe with_signs{Signedness::is_signed, true};

std::optional<Recipe> recipe_for(Op opcode) {
  switch (opcode) {
    case Op::OpBitwiseAnd:
    case Op::OpBitwiseOr:
    case Op::OpBitwiseXor:
    case Op::OpShiftRightLogical:
    case Op::OpUDiv:
    case Op::OpUMod:
    case Op::OpIEqual:
    case Op::OpINotEqual:
    case Op::OpULessThan:
    case Op::OpULessThanEqual:
    case Op::OpUGreaterThan:
    case Op::OpUGreaterThanEqual:
      return as_it_is;
    case Op::OpIAdd:
    case Op::OpISub:
    case Op::OpIMul:
    case Op::OpSNegate:
    case Op::OpNot:
    case Op::OpShiftLeftLogical:
      return then_truncate;
    case Op::OpSDiv:
    case Op::OpSRem:
    case Op::OpSMod:
    case Op::OpShiftRightArithmetic:
    case Op::OpSLessThan:
    case Op::OpSLessThanEqual:
    case Op::OpSGreaterThan:
    case Op::OpSGreaterThanEqual:
      return with_signs;
    default:
      return std::nullopt;
  }
}

}  // namespace

Change lower_narrow_integers(Module& module, const Emulation& emulation) {
  return rewrite(module, [&](Builder& b, Instruction& instruction) -> std::optional<Value> {
    const std::optional<Recipe> recipe = recipe_for(instruction.opcode);
    if (!recipe) {
      return std::nullopt;
    }
    const Type narrow = type_of(module, instruction.id(0));
    if (!emulation.covers(narrow) || narrow.width() == 64) {
      return std::nullopt;
    }

    std::vector<ir::Operand> words;
    for (const Value& argument : arguments_of(b, instruction)) {
      words.emplace_back(to_word(argument, recipe->operands, emulation));
    }
    const Type type(module, instruction.type);
    if (type.is_bool()) {
      return b.emit(instruction.opcode, type, words);
    }
    const Value result = b.emit(instruction.opcode, representation_of(type), words);
    return wrap(recipe->sets_high_bits ? result & low_mask(narrow.width()) : result, type);
  });
}

}  // namespace downshift::passes::types
