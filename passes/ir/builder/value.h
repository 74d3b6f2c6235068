#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include <concepts>
#include <optional>
#include <variant>

#include "passes/ir/type.h"

// Typed values, with which a lowering reads as its formula:
//
//   select(lane < size, (lane + delta) & (size - 1), lane)
//
// The operands' type picks the instruction, and for integers the first Value's signedness does. A
// C++ number takes the type of the other operand, and a scalar is spread to match a vector.
namespace downshift::ir {

class Builder;

class Value {
 public:
  Value(Builder& builder, Id id, Type type) : builder_(&builder), id_(id), type_(type) {}

  Id id() const { return id_; }
  Type type() const { return type_; }
  Builder& builder() const { return *builder_; }  // Where operations on it are emitted.

  // An element of a composite. Of a scalar, element 0 is the scalar.
  Value operator[](uint32_t index) const;
  // A component of a vector, chosen at run time.
  Value operator[](Value index) const;

  // Its value, if it is an integer constant.
  std::optional<uint64_t> known() const;

 private:
  Builder* builder_;
  Id id_;
  Type type_;
};

using Values = Sequence<Value>;

// An operand of a formula.
class Term {
 public:
  Term(Value value) : term_(value) {}
  Term(std::integral auto number) : term_(static_cast<int64_t>(number)) {}
  Term(std::floating_point auto number) : term_(static_cast<double>(number)) {}

  const Value* value() const { return std::get_if<Value>(&term_); }
  // This as a Value with the shape of `type`. A number also takes its kind and width.
  Value like(Builder& builder, Type type) const;

 private:
  std::variant<Value, int64_t, double> term_;
};

Value operator+(const Term& a, const Term& b);
Value operator-(const Term& a, const Term& b);
Value operator*(const Term& a, const Term& b);
Value operator/(const Term& a, const Term& b);
Value operator%(const Term& a, const Term& b);
Value operator-(Value a);

// These four also take booleans.
Value operator&(const Term& a, const Term& b);
Value operator|(const Term& a, const Term& b);
Value operator^(const Term& a, const Term& b);
Value operator~(Value a);

// The count must be below the width: SPIR-V leaves other shifts undefined.
Value operator<<(const Term& a, const Term& count);
Value operator>>(const Term& a, const Term& count);

// As in C++, only != is true of NaN.
Value operator==(const Term& a, const Term& b);
Value operator!=(const Term& a, const Term& b);
Value operator<(const Term& a, const Term& b);
Value operator<=(const Term& a, const Term& b);
Value operator>(const Term& a, const Term& b);
Value operator>=(const Term& a, const Term& b);

// Both sides are always evaluated.
Value operator&&(Value a, Value b);
Value operator||(Value a, Value b);
Value operator!(Value a);

// Two numbers are taken as 32-bit unsigned integers.
Value select(Value condition, const Term& if_true, const Term& if_false);
// Of a float and NaN, these give the float.
Value min(const Term& a, const Term& b);
Value max(const Term& a, const Term& b);

Value is_nonzero(Value value);
Value any(Value booleans);
Value all(Value booleans);

// Of 32-bit unsigned integers. The two searches give all ones for zero.
Value bit_count(Value bits);
Value find_lsb(Value bits);
Value find_msb(Value bits);

// A GLSL.std.450 instruction whose result has the type of its first argument.
Value glsl(GLSLstd450 instruction, Values arguments);

Value bitcast(Value value, Type to);
// Converts between numbers as C++ would: a narrow integer widens according to its own signedness.
Value convert(Value value, Type to);
// An integer of any width as a 32-bit unsigned index: zero-extended or truncated.
Value to_index(Value value);

Value splat(Value scalar, uint32_t components);
Value insert(Value composite, uint32_t index, Value element);

Value load(Value pointer);
void store(Value pointer, const Term& value);
// The pointer to an element of what `pointer` points to.
Value access(Value pointer, std::initializer_list<Term> indices);

// Between a position in a box, with x varying fastest, and its index. Both are vectors of any size.
Value linearize(Value position, Value extent);
Value delinearize(Value index, Value extent);

}  // namespace downshift::ir
