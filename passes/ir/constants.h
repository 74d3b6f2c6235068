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

// The value of a scalar integer constant, zero-extended. A specialization constant has none.
std::optional<uint64_t> known_integer(Module& module, Id id);

// Whether `id` is a constant of any kind, a specialization constant included.
bool is_constant(const Module& module, Id id);

}  // namespace downshift::ir
