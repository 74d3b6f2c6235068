#include "passes/ir/builder/builder.h"
#include "passes/ir/builder/value.h"
#include "passes/ir/constants.h"
#include "passes/ir/error.h"

namespace downshift::ir {
namespace {

using spv::Op;

// The instruction that an operator stands for on each kind of operand. OpNop where it has none.
struct Opcodes {
  Op on_unsigned;
  Op on_signed;
  Op on_float = Op::OpNop;
  Op on_bool = Op::OpNop;

  Op on(Type type) const {
    Op opcode = Op::OpNop;
    if (type.is_integer()) {
      opcode = type.is_signed() ? on_signed : on_unsigned;
    } else if (type.is_float()) {
      opcode = on_float;
    } else if (type.is_bool()) {
      opcode = on_bool;
    }
    if (opcode == Op::OpNop) {
      throw Error(to_string(type.definition()) + " has no " + spv::OpToString(on_unsigned));
    }
    return opcode;
  }
};

// Both terms as values of one shape.
std::pair<Value, Value> unify(const Term& a, const Term& b) {
  const Value& first = a.value() ? *a.value() : *b.value();
  Type type = first.type();
  if (b.value() != nullptr && b.value()->type().is_vector() && !type.is_vector()) {
    type = type.vector(b.value()->type().components());
  }
  return {a.like(first.builder(), type), b.like(first.builder(), type)};
}

Value arithmetic(const Opcodes& opcodes, const Term& a, const Term& b) {
  const auto [x, y] = unify(a, b);
  return x.builder().emit(opcodes.on(x.type()), x.type(), {x, y});
}

Value comparison(const Opcodes& opcodes, const Term& a, const Term& b) {
  const auto [x, y] = unify(a, b);
  Builder& builder = x.builder();
  return builder.emit(opcodes.on(x.type()), x.type().with_scalar(builder.boolean()), {x, y});
}

Value unary(const Opcodes& opcodes, Value a) {
  return a.builder().emit(opcodes.on(a.type()), a.type(), {a});
}

Value extremum(GLSLstd450 on_unsigned, GLSLstd450 on_signed, GLSLstd450 on_float, const Term& a,
               const Term& b) {
  const auto [x, y] = unify(a, b);
  if (x.type().is_float()) {
    return glsl(on_float, {x, y});
  }
  return glsl(x.type().is_signed() ? on_signed : on_unsigned, {x, y});
}

}  // namespace

Value Term::like(Builder& builder, Type type) const {
  if (const Value* given = value()) {
    return given->type().is_vector() ? *given : splat(*given, type.components());
  }
  const int64_t* integer = std::get_if<int64_t>(&term_);
  if (type.is_float()) {
    const double number = integer ? static_cast<double>(*integer) : std::get<double>(term_);
    return {builder, constant_float(type, number), type};
  }
  if (integer == nullptr) {
    throw Error(to_string(type.definition()) + " is used where a float is needed");
  }
  return builder.constant(type, static_cast<uint64_t>(*integer));
}

Value operator+(const Term& a, const Term& b) {
  return arithmetic({Op::OpIAdd, Op::OpIAdd, Op::OpFAdd}, a, b);
}

Value operator-(const Term& a, const Term& b) {
  return arithmetic({Op::OpISub, Op::OpISub, Op::OpFSub}, a, b);
}

Value operator*(const Term& a, const Term& b) {
  return arithmetic({Op::OpIMul, Op::OpIMul, Op::OpFMul}, a, b);
}

Value operator/(const Term& a, const Term& b) {
  return arithmetic({Op::OpUDiv, Op::OpSDiv, Op::OpFDiv}, a, b);
}

Value operator%(const Term& a, const Term& b) {
  return arithmetic({Op::OpUMod, Op::OpSRem, Op::OpFRem}, a, b);
}

Value operator-(Value a) {
  return unary({Op::OpSNegate, Op::OpSNegate, Op::OpFNegate}, a);
}

Value operator&(const Term& a, const Term& b) {
  return arithmetic({Op::OpBitwiseAnd, Op::OpBitwiseAnd, Op::OpNop, Op::OpLogicalAnd}, a, b);
}

Value operator|(const Term& a, const Term& b) {
  return arithmetic({Op::OpBitwiseOr, Op::OpBitwiseOr, Op::OpNop, Op::OpLogicalOr}, a, b);
}

Value operator^(const Term& a, const Term& b) {
  return arithmetic({Op::OpBitwiseXor, Op::OpBitwiseXor, Op::OpNop, Op::OpLogicalNotEqual}, a, b);
}

Value operator~(Value a) {
  return unary({Op::OpNot, Op::OpNot, Op::OpNop, Op::OpLogicalNot}, a);
}

Value operator<<(const Term& a, const Term& count) {
  return arithmetic({Op::OpShiftLeftLogical, Op::OpShiftLeftLogical}, a, count);
}

Value operator>>(const Term& a, const Term& count) {
  return arithmetic({Op::OpShiftRightLogical, Op::OpShiftRightArithmetic}, a, count);
}

Value operator==(const Term& a, const Term& b) {
  return comparison({Op::OpIEqual, Op::OpIEqual, Op::OpFOrdEqual, Op::OpLogicalEqual}, a, b);
}

Value operator!=(const Term& a, const Term& b) {
  return comparison({Op::OpINotEqual, Op::OpINotEqual, Op::OpFUnordNotEqual, Op::OpLogicalNotEqual},
                    a, b);
}

Value operator<(const Term& a, const Term& b) {
  return comparison({Op::OpULessThan, Op::OpSLessThan, Op::OpFOrdLessThan}, a, b);
}

Value operator<=(const Term& a, const Term& b) {
  return comparison({Op::OpULessThanEqual, Op::OpSLessThanEqual, Op::OpFOrdLessThanEqual}, a, b);
}

Value operator>(const Term& a, const Term& b) {
  return comparison({Op::OpUGreaterThan, Op::OpSGreaterThan, Op::OpFOrdGreaterThan}, a, b);
}

Value operator>=(const Term& a, const Term& b) {
  return comparison({Op::OpUGreaterThanEqual, Op::OpSGreaterThanEqual, Op::OpFOrdGreaterThanEqual},
                    a, b);
}

Value operator&&(Value a, Value b) {
  return a & b;
}

Value operator||(Value a, Value b) {
  return a | b;
}

Value operator!(Value a) {
  return ~a;
}

Value select(Value condition, const Term& if_true, const Term& if_false) {
  Builder& b = condition.builder();
  const bool has_type = if_true.value() != nullptr || if_false.value() != nullptr;
  std::pair<Value, Value> sides = unify(has_type ? if_true : if_true.like(b, b.uint()), if_false);
  Value& yes = sides.first;
  Value& no = sides.second;
  if (condition.type().is_vector() && !yes.type().is_vector()) {
    yes = splat(yes, condition.type().components());
    no = splat(no, condition.type().components());
  }

  // Before SPIR-V 1.4, OpSelect works only component by component.
  const Type type = yes.type();
  if (b.module().header.version < Version::v1_4) {
    if (type.is(Op::OpTypeStruct, Op::OpTypeArray, Op::OpTypeMatrix)) {
      return b.construct(type, [&](uint32_t i) { return select(condition, yes[i], no[i]); });
    }
    condition = Term(condition).like(b, type);
  }
  return b.emit(Op::OpSelect, type, {condition, yes, no});
}

Value min(const Term& a, const Term& b) {
  return extremum(GLSLstd450UMin, GLSLstd450SMin, GLSLstd450NMin, a, b);
}

Value max(const Term& a, const Term& b) {
  return extremum(GLSLstd450UMax, GLSLstd450SMax, GLSLstd450NMax, a, b);
}

}  // namespace downshift::ir
