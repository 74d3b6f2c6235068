#pragma once

#include "passes/ir/builder/builder.h"

// Integer arithmetic in floats.
//
// SPIR-V's integers have no sign of their own, so a float always stands for the signed reading of
// the bits. `x - 1u` at zero and a sentinel of `~0u` are then both -1, which is exact. Only the
// operations that care, such as an unsigned comparison, add 2^32 to a negative operand.
namespace downshift::passes::int_to_float {

// A scalar or vector of 32-bit integers.
bool is_int32(ir::Type type);
bool is_int32_value(ir::Module& module, ir::Id id);

// The same shape in floats. It sees through pointers and arrays.
ir::Type in_floats(ir::Type type);

// Not a specialization constant.
bool is_plain_int32_constant(ir::Module& module, ir::Id id);
ir::Id float_constant(ir::Module& module, ir::Id id);

ir::Value to_float(ir::Value integer);
// Saturates, since converting a float that is out of range is undefined.
ir::Value to_integer(ir::Value number, ir::Type type);

// Whether `instruction` is 32-bit integer arithmetic, or a comparison or conversion of such.
bool has_float_form(ir::Module& module, const ir::Instruction& instruction);

// Emits the float form of an instruction whose integer operands are floats by now. `is_whole` says
// that the operand of a conversion to integer has no fraction.
ir::Value emit_float_form(ir::Builder& b, const ir::Instruction& instruction, bool is_whole);

}  // namespace downshift::passes::int_to_float
