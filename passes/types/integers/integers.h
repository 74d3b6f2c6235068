#pragma once

#include "passes/types/emulation.h"

// The passes for emulated integers, in the order they run.
namespace downshift::passes::types {

// Writes composed operations as simple ones on the same types: dot products, carries, extended
// products, bit fields and the instructions of GLSL.std.450.
//
//   abs(a)  =>  a < 0 ? -a : a
Change expand_integer_formulas(Module& module, const Emulation& emulation);

// Makes 32-bit integers of indices, shift counts, switch selectors and array lengths.
//
//   array[uint64_t(i)]  =>  array[uint(i)]
Change narrow_selectors(Module& module, const Emulation& emulation);

// Lowers OpUConvert and OpSConvert, whichever side is emulated.
Change lower_integer_conversions(Module& module, const Emulation& emulation);

//   a + b  =>  (a + b) & 0xFF
//   a < b  =>  sign_extend(a) < sign_extend(b)
Change lower_narrow_integers(Module& module, const Emulation& emulation);

//   a + b  =>  (a.low + b.low, a.high + b.high + carry)
Change lower_wide_integers(Module& module, const Emulation& emulation);

// The low 32 bits of any integer scalar or vector as uint, a narrow one extended as told.
Value to_word(Value integer, ir::Signedness signedness, const Emulation& emulation);

// Makes an integer of another width with OpUConvert or OpSConvert, whatever the types' own signs.
Value resize(Value integer, Type to, ir::Signedness signedness);

}  // namespace downshift::passes::types
