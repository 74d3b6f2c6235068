// The formulas are those of the GLSL.std.450 and Vulkan specifications.

#include "passes/ir/builder/glsl_instruction.h"
#include "passes/types/floats/floats.h"
#include "passes/types/floats/linear_algebra.h"
#include "passes/types/representation.h"

namespace downshift::passes::types {
namespace {

using ir::Term;

Value floor(Value x) {
  return glsl(GLSLstd450Floor, {x});
}

Value sqrt(Value x) {
  return glsl(GLSLstd450Sqrt, {x});
}

Value clamp(Value x, const Term& low, const Term& high) {
  return min(max(x, low), high);
}

Value length(Value x) {
  return x.type().is_vector() ? sqrt(dot(x, x)) : glsl(GLSLstd450FAbs, {x});
}

Value smooth_step(Value low, Value high, Value x) {
  const Value t = clamp((x - low) / (high - low), 0, 1);
  return t * t * (3 - 2 * t);
}

Value refract(Value incident, Value normal, Value eta) {
  const Value cosine = dot(normal, incident);
  const Value k = 1 - eta * eta * (1 - cosine * cosine);
  return select(k < 0, 0, eta * incident - (eta * cosine + sqrt(k)) * normal);
}

std::optional<Value> expand_function(Builder& b, const Instruction& instruction,
                                     GLSLstd450 function) {
  const Value x = b.value(instruction.id(2));
  const auto y = [&] { return b.value(instruction.id(3)); };
  const auto z = [&] { return b.value(instruction.id(4)); };
  switch (function) {
    case GLSLstd450Fract:
      return x - floor(x);
    case GLSLstd450InverseSqrt:
      return 1 / sqrt(x);
    case GLSLstd450FClamp:
    case GLSLstd450NClamp:
      return clamp(x, y(), z());
    case GLSLstd450FMix:
      return x * (1 - z()) + y() * z();
    case GLSLstd450Step:
      return select(y() < x, b.zero(x.type()), 1);
    case GLSLstd450SmoothStep:
      return smooth_step(x, y(), z());
    case GLSLstd450Length:
      return length(x);
    case GLSLstd450Distance:
      return length(x - y());
    case GLSLstd450Normalize:
      return x / length(x);
    case GLSLstd450Cross:
      return cross(x, y());
    case GLSLstd450FaceForward:
      return select(dot(z(), y()) < 0, x, -x);
    case GLSLstd450Reflect:
      return x - 2 * dot(y(), x) * y();
    case GLSLstd450Refract:
      return refract(x, y(), z());
    case GLSLstd450Determinant:
      return determinant(x);
    case GLSLstd450MatrixInverse:
      return inverse(x);
    default:
      return std::nullopt;
  }
}

std::optional<Value> expand_instruction(Builder& b, const Instruction& instruction) {
  const auto x = [&] { return b.value(instruction.id(0)); };
  const auto y = [&] { return b.value(instruction.id(1)); };
  const auto each = [&](ir::FunctionRef<Value(uint32_t)> element) {
    return b.construct(Type(b.module(), instruction.type), element);
  };
  switch (instruction.opcode) {
    case Op::OpFMod:
      return x() - y() * floor(x() / y());
    case Op::OpFRem:
      return x() - y() * glsl(GLSLstd450Trunc, {x() / y()});
    case Op::OpDot:
      return dot(x(), y());
    case Op::OpTranspose:
      return transpose(x(), Type(b.module(), instruction.type));
    case Op::OpMatrixTimesScalar:
      return each([&](uint32_t i) { return x()[i] * y(); });
    case Op::OpOuterProduct:
      return each([&](uint32_t i) { return x() * y()[i]; });
    case Op::OpVectorTimesMatrix:
      return each([&](uint32_t i) { return dot(x(), y()[i]); });
    case Op::OpMatrixTimesVector:
      return matrix_times_vector(x(), y());
    case Op::OpMatrixTimesMatrix:
      return each([&](uint32_t i) { return matrix_times_vector(x(), y()[i]); });
    default:
      return std::nullopt;
  }
}

}  // namespace

Change expand_double_formulas(Module& module, const Emulation& emulation) {
  return emulation.rewrite_uses_of(
      module, Feature::float64, [&](Builder& b, Instruction& instruction) -> std::optional<Value> {
        const std::optional<GLSLstd450> function = glsl_instruction(instruction);
        return function ? expand_function(b, instruction, *function)
                        : expand_instruction(b, instruction);
      });
}

}  // namespace downshift::passes::types
