#pragma once

#include <optional>

#include "passes/ir/type.h"

namespace downshift::ir {

// The boolean or number with these low bits. A vector has it in every component.
Id constant_bits(Type type, uint64_t bits);

// The float nearest to `value`, likewise.
Id constant_float(Type type, double value);

Id constant_composite(Type type, Operands elements);
Id constant_null(Type type);
Id undefined(Type type);

// Between a number and the bits of the nearest IEEE float of 16, 32 or 64 bits.
uint64_t float_to_bits(double value, uint32_t width);
double bits_to_float(uint64_t bits, uint32_t width);

// The operands of an OpConstant of this scalar type with these low bits.
std::vector<Operand> number_literal(Type type, uint64_t bits);

// The bits of a constant boolean or number, zero-extended. A specialization constant has none.
std::optional<uint64_t> known_bits(Module& module, Id id);

// The same, for integers only.
std::optional<uint64_t> known_integer(Module& module, Id id);

// Whether `id` is a constant of any kind, a specialization constant included.
bool is_constant(const Module& module, Id id);

}  // namespace downshift::ir
