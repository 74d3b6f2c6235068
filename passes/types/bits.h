#pragma once

#include "passes/types/emulation.h"

// The bits of a value in pieces that any device can handle: 32-bit unsigned integers, lowest first.
// A narrow component makes one piece, zero-extended, and a 64-bit one makes two.
namespace downshift::passes::types {

// Of each piece of a scalar, vector or physical pointer, in bits.
uint32_t piece_width(Type type);
uint32_t piece_count(Type type);

// Both take native types as well as emulated ones.
std::vector<Value> to_pieces(Value value, const Emulation& emulation);
Value from_pieces(Type type, Values pieces, const Emulation& emulation);

// Lowers each OpBitcast from or to an emulated type, and the packing of doubles.
//
//   pack32(u16vec2(a, b))  =>  a | b << 16
Change lower_bitcasts(Module& module, const Emulation& emulation);

}  // namespace downshift::passes::types
