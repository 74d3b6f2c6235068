#include "passes/ir/builder/glsl_instruction.h"
#include "passes/types/floats/floats.h"
#include "passes/types/representation.h"

namespace downshift::passes::types {
namespace {

// Beyond this, any finite double becomes zero or infinite.
constexpr int widest_scaling = 4000;

// Ldexp reads its exponent as signed, whatever its type.
Value as_int(Value exponent) {
  Builder& b = exponent.builder();
  const Type type = exponent.type();
  exponent = bitcast(exponent, type.with_scalar(b.sint(type.width())));
  if (type.width() == 64) {
    exponent = min(max(exponent, -widest_scaling), widest_scaling);
  }
  return convert(exponent, type.with_scalar(b.sint()));
}

}  // namespace

std::pair<Value, Value> both_results(GLSLstd450 struct_form, Value x, Type second) {
  Builder& b = x.builder();
  const Type computed = second.is_float() ? second : second.with_scalar(b.sint());
  const Value results = b.emit(Op::OpExtInst, Type::structure(b.module(), {x.type(), computed}),
                               {b.module().import("GLSL.std.450"), struct_form, x});
  return {results[0], convert(results[1], second)};
}

Change normalize_float_operands(Module& module, const Emulation& emulation) {
  return ir::rewrite(module, [&](Builder& b, Instruction& instruction) -> std::optional<Value> {
    const std::optional<GLSLstd450> function = glsl_instruction(instruction);
    const auto argument = [&](size_t index) { return b.value(instruction.id(2 + index)); };
    const auto is_emulated = [&](size_t index) { return emulation.covers(argument(index).type()); };

    if (function == GLSLstd450Ldexp && (is_emulated(0) || is_emulated(1))) {
      return glsl(GLSLstd450Ldexp, {argument(0), as_int(argument(1))});
    }
    if (function == GLSLstd450Refract && (is_emulated(0) || is_emulated(2))) {
      const Value eta = convert(argument(2), argument(0).type().scalar());
      return glsl(GLSLstd450Refract, {argument(0), argument(1), eta});
    }
    // The pointer may lead to emulated storage even if the type is native.
    if ((function == GLSLstd450Modf || function == GLSLstd450Frexp) &&
        (is_emulated(0) || argument(1).type().pointee().width() != 32)) {
      const auto [first, second] =
          both_results(function == GLSLstd450Modf ? GLSLstd450ModfStruct : GLSLstd450FrexpStruct,
                       argument(0), argument(1).type().pointee());
      store(argument(1), second);
      return first;
    }
    if (function == GLSLstd450FrexpStruct) {
      if (const Type pair(module, instruction.type); emulation.covers(pair.element(1))) {
        const auto [significand, exponent] = both_results(*function, argument(0), pair.element(1));
        return b.construct(pair, {significand, exponent});
      }
    }
    return std::nullopt;
  });
}

}  // namespace downshift::passes::types
