#pragma once

#include <utility>

#include "passes/types/emulation.h"

// Everything that computes with an emulated half or double. Moving them about is left to the passes
// that follow, and so are the integer operations that these emit.
namespace downshift::passes::types {

using ir::glsl;

// ModfStruct or FrexpStruct. An exponent is computed as an int, and then given the type `second`.
std::pair<Value, Value> both_results(GLSLstd450 struct_form, Value x, Type second);

void lower_floats(Module& module, const Emulation& emulation);

// Its steps, in order.

// Replaces the execution modes for emulated floats by those that the code emulating them needs.
//
//   SignedZeroInfNanPreserve 16  =>  SignedZeroInfNanPreserve 32
void lower_float_controls(Module& module, const Emulation& emulation);

// Gives functions one form each. Modf and Frexp return a struct and write through no pointer, the
// exponents of Frexp and Ldexp are ints, and the ratio of Refract has the type of its vectors.
Change normalize_float_operands(Module& module, const Emulation& emulation);

// Writes functions of doubles as the formulas that define them, in the operations of IEEE 754.
//
//   mix(x, y, a)  =>  x * (1 - a) + y * a
Change expand_double_formulas(Module& module, const Emulation& emulation);

// Conversions to or from a float, where either type is emulated. The result is rounded once.
Change lower_float_conversions(Module& module, const Emulation& emulation);

//   a + b  =>  f64_add(a, b)
Change lower_float64(Module& module, const Emulation& emulation);

//   a * b  =>  round_to_half(a * b), in floats
Change lower_float16(Module& module, const Emulation& emulation);

}  // namespace downshift::passes::types
