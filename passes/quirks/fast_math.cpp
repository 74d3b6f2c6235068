#include "passes/quirks/fast_math.h"

#include <algorithm>
#include <cmath>

#include "passes/ir/builder/glsl_instruction.h"
#include "passes/ir/constants.h"
#include "passes/quirks/float_rules.h"

namespace downshift::passes::quirks {
namespace {

using ir::Builder;
using ir::glsl;
using ir::Id;
using ir::Instruction;
using ir::Value;
using spv::Op;

// A driver sees through variables before it optimizes. These bound how far this pass looks.
constexpr int farthest_store = 64;  // In instructions.
constexpr int deepest_expression = 4;

bool may_write_memory(const Instruction& instruction) {
  return instruction.is(Op::OpStore, Op::OpCopyMemory, Op::OpFunctionCall, Op::OpControlBarrier,
                        Op::OpMemoryBarrier) ||
         (instruction.opcode >= Op::OpAtomicLoad && instruction.opcode <= Op::OpAtomicXor) ||
         ir::glsl_instruction(instruction) == GLSLstd450Modf ||
         ir::glsl_instruction(instruction) == GLSLstd450Frexp;
}

bool is_local_variable(const Instruction& instruction) {
  return instruction.is(Op::OpVariable) &&
         instruction.literal<spv::StorageClass>(0) == spv::StorageClass::Function;
}

// The instruction that computed `value`, looking back through a local variable within one block.
const Instruction& origin_of(ir::Module& module, Id value) {
  const Instruction& load = module.definition(value);
  if (!load.is(Op::OpLoad) || !is_local_variable(module.definition(load.id(0)))) {
    return load;
  }
  const Instruction* earlier = load.previous();
  for (int i = 0; earlier != nullptr && i < farthest_store; ++i, earlier = earlier->previous()) {
    if (earlier->is(Op::OpStore) && earlier->id(0) == load.id(0)) {
      return module.definition(earlier->id(1));
    }
    const bool stores_elsewhere =
        earlier->is(Op::OpStore) && is_local_variable(module.definition(earlier->id(0)));
    if (may_write_memory(*earlier) && !stores_elsewhere) {
      break;
    }
  }
  return load;
}

bool follows_without_writes(const Instruction& later, const Instruction& earlier) {
  const Instruction* step = later.previous();
  for (int i = 0; step != nullptr && i < farthest_store; ++i, step = step->previous()) {
    if (step == &earlier || may_write_memory(*step)) {
      return step == &earlier;
    }
  }
  return false;
}

// Whether two ids are the same expression, as the two sides of `v.x != v.x` are.
bool is_same_value(ir::Module& module, Id one, Id other, int depth = deepest_expression) {
  const Instruction& a = module.definition(one);
  const Instruction& b = module.definition(other);
  if (&a == &b || depth == 0 || a.opcode != b.opcode || a.type != b.type) {
    return &a == &b;
  }
  const bool is_pure = a.is(Op::OpAccessChain, Op::OpInBoundsAccessChain, Op::OpCompositeExtract,
                            Op::OpVectorShuffle, Op::OpFNegate, Op::OpFAdd, Op::OpFSub, Op::OpFMul);
  const bool reads_same =
      a.is(Op::OpLoad) && a.operands.size() == 1 &&
      type_of(module, a.id(0)).storage_class() != spv::StorageClass::Workgroup &&
      (follows_without_writes(a, b) || follows_without_writes(b, a));
  return (is_pure || reads_same) &&
         std::ranges::equal(a.operands, b.operands, [&](ir::Operand x, ir::Operand y) {
           return x == y ||
                  (x.is_id() && y.is_id() && is_same_value(module, x.id(), y.id(), depth - 1));
         });
}

// The value of a float constant, or of a vector that has the same one in every component.
std::optional<double> uniform_constant(ir::Module& module, Id id) {
  const Instruction& constant = origin_of(module, id);
  const bool is_splat = constant.is(Op::OpConstantComposite) &&
                        std::ranges::count(constant.operands, constant.operands.front()) ==
                            std::ssize(constant.operands);
  const Id scalar = is_splat ? constant.id(0) : constant.result();
  const auto bits = ir::known_bits(module, scalar);
  return bits ? std::optional(ir::bits_to_float(*bits, type_of(module, scalar).width()))
              : std::nullopt;
}

bool is_comparison(const Instruction& instruction) {
  return instruction.opcode >= Op::OpFOrdEqual &&
         instruction.opcode <= Op::OpFUnordGreaterThanEqual;
}

// The outcome of a comparison of two numbers, of which neither is NaN.
bool compare_numbers(const Instruction& comparison, double a, double b) {
  const bool if_less =
      comparison.is(Op::OpFOrdNotEqual, Op::OpFUnordNotEqual, Op::OpFOrdLessThan,
                    Op::OpFUnordLessThan, Op::OpFOrdLessThanEqual, Op::OpFUnordLessThanEqual);
  const bool if_greater = comparison.is(Op::OpFOrdNotEqual, Op::OpFUnordNotEqual,
                                        Op::OpFOrdGreaterThan, Op::OpFUnordGreaterThan,
                                        Op::OpFOrdGreaterThanEqual, Op::OpFUnordGreaterThanEqual);
  const bool if_equal = comparison.is(Op::OpFOrdEqual, Op::OpFUnordEqual) ||
                        comparison.opcode >= Op::OpFOrdLessThanEqual;
  return (a < b && if_less) || (a > b && if_greater) || (a == b && if_equal);
}

std::optional<Value> simplify_comparison(Builder& b, const Instruction& comparison) {
  ir::Module& module = b.module();
  const ir::Type type(module, comparison.type);
  // Against infinity, zero stands for any value that is assumed to be finite.
  const double left = uniform_constant(module, comparison.id(0)).value_or(0);
  const double right = uniform_constant(module, comparison.id(1)).value_or(0);
  if (std::isinf(left) || std::isinf(right)) {
    return b.constant(type, compare_numbers(comparison, left, right) ? 1 : 0);
  }
  if (is_same_value(module, comparison.id(0), comparison.id(1))) {
    return b.constant(type, compare_numbers(comparison, 0, 0) ? 1 : 0);
  }
  if (comparison.is(Op::OpFOrdGreaterThanEqual, Op::OpFOrdLessThanEqual)) {
    const Op negated_opposite = comparison.is(Op::OpFOrdLessThanEqual)
                                    ? Op::OpFUnordLessThanEqual
                                    : Op::OpFUnordGreaterThanEqual;
    return b.emit(negated_opposite, type, comparison.operands);
  }
  return std::nullopt;
}

// As GLSL defines them, so that a NaN in the first operand comes through.
std::optional<Value> extremum_by_comparison(Builder& b, const Instruction& instruction) {
  const auto operand = [&](size_t index) { return b.value(instruction.id(2 + index)); };
  const auto lesser = [](Value x, Value y) { return select(y < x, y, x); };
  const auto greater = [](Value x, Value y) { return select(x < y, y, x); };
  switch (ir::glsl_instruction(instruction).value_or(GLSLstd450Bad)) {
    case GLSLstd450FMin:
      return lesser(operand(0), operand(1));
    case GLSLstd450FMax:
      return greater(operand(0), operand(1));
    case GLSLstd450FClamp:
      return lesser(greater(operand(0), operand(1)), operand(2));
    default:
      return std::nullopt;
  }
}

std::optional<Value> assume_finite(Builder& b, const Instruction& instruction, uint32_t width) {
  ir::Module& module = b.module();
  if (is_comparison(instruction)) {
    return simplify_comparison(b, instruction);
  }
  const auto is_zero = [&](size_t index) {
    return uniform_constant(module, instruction.id(index)) == 0.0;
  };
  if (instruction.is(Op::OpIsNan, Op::OpIsInf) ||
      (instruction.is(Op::OpFSub) && is_same_value(module, instruction.id(0), instruction.id(1))) ||
      (instruction.is(Op::OpFMul, Op::OpVectorTimesScalar) && (is_zero(0) || is_zero(1)))) {
    return b.zero(ir::Type(module, instruction.type));
  }
  // A selection would not flush its result.
  return has_float_mode(instruction, spv::ExecutionMode::DenormFlushToZero, width)
             ? std::nullopt
             : extremum_by_comparison(b, instruction);
}

// Whether the product has other uses plays no part, so that an Invariant output is computed alike
// in every shader.
std::optional<Value> fuse(Builder& b, const Instruction& sum, uint32_t width) {
  for (const size_t side : {size_t{0}, size_t{1}}) {
    const Instruction& product = origin_of(b.module(), sum.id(side));
    if (!product.is(Op::OpFMul, Op::OpVectorTimesScalar) || !freedoms_of(product, width).may_fuse) {
      continue;
    }
    Value x = b.value(product.id(0));
    const Value y = ir::Term(b.value(product.id(1))).like(b, x.type());
    Value addend = b.value(sum.id(1 - side));
    if (sum.is(Op::OpFSub)) {
      Value& subtracted = side == 0 ? addend : x;
      subtracted = -subtracted;
    }
    return glsl(GLSLstd450Fma, {x, y, addend});
  }
  return std::nullopt;
}

std::optional<Value> optimize(Builder& b, const Instruction& instruction) {
  if (!computes_with_floats(instruction) && !instruction.is(Op::OpIsNan, Op::OpIsInf)) {
    return std::nullopt;
  }
  const ir::Operand last = instruction.operands.back();
  const uint32_t width = last.is_id() ? float_width(type_of(b.module(), last.id())) : 0;
  if (width == 0) {
    return std::nullopt;
  }
  const Freedoms freedoms = freedoms_of(instruction, width);
  if (const auto simpler =
          freedoms.ignores_special_values ? assume_finite(b, instruction, width) : std::nullopt) {
    return simpler;
  }
  return instruction.is(Op::OpFAdd, Op::OpFSub) && freedoms.may_fuse ? fuse(b, instruction, width)
                                                                     : std::nullopt;
}

}  // namespace

ir::Change assume_fast_math(ir::Module& module) {
  return ir::rewrite(module, optimize);
}

}  // namespace downshift::passes::quirks
