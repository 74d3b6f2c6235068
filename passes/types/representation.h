#pragma once

#include "passes/types/emulation.h"

// How an emulated number is held.
//
//   8- and 16-bit integers    uint, zero-extended whatever the sign    vectors stay vectors
//   half                      float, with exactly the half's value     so do matrices
//   64-bit integers, double   uvec2 of its bits, low word first        both become arrays
//
// Values keep their types until retype() runs last. Before that, a pass replaces an operation by
// one on the representation, between two casts that retype() turns into plain copies:
//
//   c = a + b  =>  c = wrap((unwrap(a) + unwrap(b)) & 0xFFFF)
namespace downshift::passes::types {

Type representation_of(Type emulated);
// The representation of an OpConstant, as another constant.
Id held_constant(Module& module, const Instruction& constant);

// Both take narrow types whole and 64-bit types one scalar at a time. Constants stay constants.
Value unwrap(Value emulated);
// `held` must be what the table says: no stray high bits, no float that is not also a half.
Value wrap(Value held, Type emulated);

// Builds a scalar or vector from what `compute` makes of each component of the operands. A scalar
// operand goes with every component.
Value per_component(Type result, Values operands, ir::FunctionRef<Value(Values scalars)> compute);

// The operands of an instruction that are values; of OpExtInst, its arguments.
std::vector<Value> arguments_of(Builder& b, const Instruction& instruction);

// Between the bits of halves, zero-extended to uint, and floats of the same value. Both are exact
// on any device, for subnormals and the payloads of NaN too.
Value half_from_bits(Value bits);
Value half_to_bits(Value half_as_float);

// The bits of a word that a number of this width fills. A damaged module can lead to any width.
constexpr uint32_t low_mask(uint32_t width) {
  return width >= 32 ? ~0U : (1U << width) - 1;
}

// Refuses an instruction that has no lowering.
[[noreturn]] void throw_unsupported(const Instruction& instruction, Feature feature);

}  // namespace downshift::passes::types
