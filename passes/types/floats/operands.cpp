#include "passes/ir/builder/glsl_instruction.h"
#include "passes/types/floats/floats.h"
#include "passes/types/representation.h"

namespace downshift::passes::types {
namespace {

// Beyond this, any finite double becomes zero or infinite.
constexpr int widest_scaling = 4000;

Value store_second_result(Builder& b, GLSLstd450 struct_form, Value x, Value pointer) {
  const Type pair = Type::structure(b.module(), {x.type(), pointer.type().pointee()});
  const Value results =
      b.emit(Op::OpExtInst, pair, {b.module().import("GLSL.std.450"), struct_form, x});
  store(pointer, results[1]);
  return results[0];
}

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
      return store_second_result(
          b, function == GLSLstd450Modf ? GLSLstd450ModfStruct : GLSLstd450FrexpStruct, argument(0),
          argument(1));
    }
    return std::nullopt;
  });
}

}  // namespace downshift::passes::types
