#include "passes/quirks/loose_functions.h"

#include <limits>
#include <numbers>

#include "passes/ir/analysis/float_controls.h"
#include "passes/ir/builder/glsl_instruction.h"
#include "passes/ir/constants.h"
#include "passes/ir/decorations.h"
#include "passes/quirks/float_rules.h"

// Steps are marked precise where a driver would otherwise recognize the function and put it back.
namespace downshift::passes::quirks {
namespace {

using ir::Builder;
using ir::glsl;
using ir::Instruction;
using ir::precise;
using ir::Type;
using ir::Value;
using spv::Op;

Value by_reciprocal(Value dividend, Value divisor) {
  return dividend * precise(1 / divisor);
}

Value loose_sqrt(Value x) {
  return 1 / precise(glsl(GLSLstd450InverseSqrt, {x}));
}

// A GPU's sine takes a fraction of a turn, so the angle is scaled first, and each doubling of it
// costs one bit of that fraction. Keeping 16 bits makes the error about |x| / 2^16.
Value reduced_angle(Value x) {
  constexpr double turn = 2 * std::numbers::pi;
  Value turns = precise(x * (1 / turn));
  if (x.type().width() == 32) {
    const Value bits = bitcast(turns, x.type().with_scalar(x.builder().uint()));
    turns = bitcast(bits & ~0xFFU, x.type());
  }
  const Value fraction = precise(turns - glsl(GLSLstd450RoundEven, {turns}));
  const Value is_in_range = glsl(GLSLstd450FAbs, {x}) <= std::numbers::pi;
  return select(is_in_range, x, fraction * turn);
}

Value hyperbolic(GLSLstd450 function, Value x) {
  const Value rising = precise(glsl(GLSLstd450Exp, {x}));
  const Value falling = precise(glsl(GLSLstd450Exp, {-x}));
  const auto sinh = [&] { return (rising - falling) * 0.5; };
  const auto cosh = [&] { return (rising + falling) * 0.5; };
  if (function != GLSLstd450Tanh) {
    return function == GLSLstd450Sinh ? sinh() : cosh();
  }
  const Value dividend = sinh();
  return by_reciprocal(dividend, cosh());
}

// The logarithm of a negative number is spelled out, since CPU drivers take that of its magnitude.
Value loose_pow(Value x, Value y) {
  const Value power = glsl(GLSLstd450Exp2, {precise(y * precise(glsl(GLSLstd450Log2, {x})))});
  return select(x < 0, std::numeric_limits<double>::quiet_NaN(), power);
}

// The functions that sum squares, which overflow long before the result would.
std::optional<Value> formula_for_length(Builder& b, const Instruction& call) {
  const auto function = ir::glsl_instruction(call);
  const bool sums_squares = function == GLSLstd450Length || function == GLSLstd450Distance ||
                            function == GLSLstd450Normalize;
  if (!sums_squares || !type_of(b.module(), call.id(2)).is_vector()) {
    return std::nullopt;
  }
  const Value first = b.value(call.id(2));
  const Value x = function == GLSLstd450Distance ? first - b.value(call.id(3)) : first;
  const Value squares = b.emit(Op::OpDot, x.type().scalar(), {x, x});
  return function == GLSLstd450Normalize ? x * glsl(GLSLstd450InverseSqrt, {squares})
                                         : glsl(GLSLstd450Sqrt, {squares});
}

std::optional<Value> formula_for(Builder& b, const Instruction& call, GLSLstd450 function) {
  const Value x = b.value(call.id(2));
  switch (function) {
    case GLSLstd450Sin:
    case GLSLstd450Cos:
      return glsl(function, {reduced_angle(x)});
    case GLSLstd450Tan: {
      const Value angle = reduced_angle(x);
      const Value sine = glsl(GLSLstd450Sin, {angle});
      return by_reciprocal(sine, glsl(GLSLstd450Cos, {angle}));
    }
    case GLSLstd450Sinh:
    case GLSLstd450Cosh:
    case GLSLstd450Tanh:
      return hyperbolic(function, x);
    case GLSLstd450Asinh:
      return glsl(GLSLstd450Log, {x + loose_sqrt(x * x + 1)});
    case GLSLstd450Acosh:
      return glsl(GLSLstd450Log, {x + loose_sqrt(x * x - 1)});
    case GLSLstd450Atanh: {
      const Value dividend = 1 + x;
      return glsl(GLSLstd450Log, {by_reciprocal(dividend, 1 - x)}) * 0.5;
    }
    case GLSLstd450Pow:
      return loose_pow(x, b.value(call.id(3)));
    case GLSLstd450Sqrt:
      return loose_sqrt(x);
    default:  // Every driver sums the squares of floats as floats, but those of halves in either.
      return x.type().is_float() && x.type().width() == 16 ? formula_for_length(b, call)
                                                           : std::nullopt;
  }
}

bool is_all_ones(Value x) {
  for (uint32_t i = 0; i < x.type().components(); ++i) {
    const Instruction& whole = x.type().module().definition(x.id());
    const ir::Id component = whole.is(Op::OpConstantComposite) ? whole.id(i) : x.id();
    if (ir::known_bits(x.type().module(), component) != ir::float_to_bits(1, x.type().width())) {
      return false;
    }
  }
  return true;
}

std::optional<Value> formula_for(Builder& b, const Instruction& instruction) {
  if (const auto function = ir::glsl_instruction(instruction)) {
    return formula_for(b, instruction, *function);
  }
  const Value x = b.value(instruction.id(0));
  const Value y = b.value(instruction.id(1));
  if (instruction.is(Op::OpFDiv)) {
    return is_all_ones(x) ? std::nullopt : std::optional(by_reciprocal(x, y));
  }
  const GLSLstd450 rounding = instruction.is(Op::OpFMod) ? GLSLstd450Floor : GLSLstd450Trunc;
  return x - y * glsl(rounding, {by_reciprocal(x, y)});
}

bool may_be_loose(const Instruction& instruction) {
  if (!instruction.is(Op::OpFDiv, Op::OpFMod, Op::OpFRem, Op::OpExtInst) ||
      !computes_with_floats(instruction)) {
    return false;
  }
  const uint32_t width = float_width(Type(instruction.module(), instruction.type));
  const Freedoms freedoms = freedoms_of(instruction, width);
  return (width == 16 || width == 32) && freedoms.ignores_special_values && freedoms.may_transform;
}

// Replaces each instruction that `formula` gives a value for. The steps of a mediump function are
// mediump too, which is how tanh fails from |x| = 12 up.
ir::Change spell_out(ir::Module& module,
                     ir::FunctionRef<std::optional<Value>(Builder&, const Instruction&)> formula) {
  return ir::rewrite(module, [&](Builder& b, const Instruction& original) {
    const Instruction* before_formula = original.previous();
    const std::optional<Value> result = formula(b, original);
    if (!result || !is_relaxed(module, original.result())) {
      return result;
    }
    for (const Instruction* step = original.previous(); step != before_formula;
         step = step->previous()) {
      if (computes_with_floats(*step) && Type(module, step->type).is_float()) {
        ir::Decorations(module, step->result()).add(spv::Decoration::RelaxedPrecision);
      }
    }
    return result;
  });
}

}  // namespace

ir::Change loosen_functions(ir::Module& module) {
  return spell_out(module, [](Builder& b, const Instruction& instruction) {
    return may_be_loose(instruction) ? formula_for(b, instruction) : std::nullopt;
  });
}

ir::Change spell_out_relaxed_lengths(ir::Module& module) {
  return spell_out(module, [&](Builder& b, const Instruction& instruction) {
    return is_relaxed(module, instruction.result()) && may_be_loose(instruction)
               ? formula_for_length(b, instruction)
               : std::nullopt;
  });
}

}  // namespace downshift::passes::quirks
