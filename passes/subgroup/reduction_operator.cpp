#include "passes/subgroup/reduction_operator.h"

#include <limits>

#include "passes/ir/analysis/float_controls.h"

namespace downshift::passes::subgroup {

Value ReductionOperator::identity(Builder& b, Type type) const {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const auto sign_bit = [&] { return uint64_t{1} << (type.width() - 1); };
  switch (opcode) {
    case Op::OpGroupNonUniformIMul:
    case Op::OpGroupNonUniformFMul:
    case Op::OpGroupNonUniformLogicalAnd:
      return b.one(type);
    case Op::OpGroupNonUniformUMin:
    case Op::OpGroupNonUniformBitwiseAnd:
      return b.constant(type, ~uint64_t{0});
    case Op::OpGroupNonUniformSMin:
      return b.constant(type, sign_bit() - 1);
    case Op::OpGroupNonUniformSMax:
      return b.constant(type, sign_bit());
    case Op::OpGroupNonUniformFMin:
      return ir::Term(infinity).like(b, type);
    case Op::OpGroupNonUniformFMax:
      return ir::Term(-infinity).like(b, type);
    default:
      return b.zero(type);
  }
}

// Floats are `precise`: fused with the product that made one lane's operand, a sum would differ
// between lanes.
Value ReductionOperator::apply(Value left, Value right) const {
  switch (opcode) {
    case Op::OpGroupNonUniformIAdd:
      return left + right;
    case Op::OpGroupNonUniformFAdd:
      return precise(left + right);
    case Op::OpGroupNonUniformIMul:
      return left * right;
    case Op::OpGroupNonUniformFMul:
      return precise(left * right);
    case Op::OpGroupNonUniformSMin:
      return ir::glsl(GLSLstd450SMin, {left, right});
    case Op::OpGroupNonUniformUMin:
      return ir::glsl(GLSLstd450UMin, {left, right});
    case Op::OpGroupNonUniformFMin:
      return min(left, right);
    case Op::OpGroupNonUniformSMax:
      return ir::glsl(GLSLstd450SMax, {left, right});
    case Op::OpGroupNonUniformUMax:
      return ir::glsl(GLSLstd450UMax, {left, right});
    case Op::OpGroupNonUniformFMax:
      return max(left, right);
    case Op::OpGroupNonUniformBitwiseAnd:
    case Op::OpGroupNonUniformLogicalAnd:
      return left & right;
    case Op::OpGroupNonUniformBitwiseOr:
    case Op::OpGroupNonUniformLogicalOr:
      return left | right;
    default:
      return left ^ right;
  }
}

bool ReductionOperator::commutes() const {
  return opcode != Op::OpGroupNonUniformFMin && opcode != Op::OpGroupNonUniformFMax;
}

}  // namespace downshift::passes::subgroup
