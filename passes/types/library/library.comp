#version 450
#extension GL_GOOGLE_include_directive : require

// The long arithmetic that lowered shaders call. Every function is exported under its name, and
// those that passes call take `const` parameters, which glslang passes by value.
//
// Drivers inline all of it at every call, and their compile time grows steeply with size and with
// branches, so nothing here loops, and only the sums branch, once. That branch keeps LLVM from
// copying whole chains of them to the far side of a barrier, which made lavapipe four times slower
// to compile an FFT.
//
// Floats only estimate, within the errors that Vulkan allows under any rounding mode; integers then
// make the result exact.

#include "words.glsl"

#include "int64.glsl"

#include "float64_format.glsl"

#include "float64_arithmetic.glsl"
#include "float64_conversions.glsl"
#include "float64_rounding.glsl"
