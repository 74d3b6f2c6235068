#pragma once

#include "passes/checks/vocabulary.h"

// Shadows have a word for each scalar of a value. This numbers them, in the order of declaration.
namespace downshift::passes::checks {

// A pointer or an opaque value counts as one. Saturates at `too_many_scalars`.
uint32_t scalar_count(Type type);
inline constexpr uint32_t too_many_scalars = 1 << 20;

// The number of the first scalar of a composite's element.
uint32_t first_scalar_of(Type composite, uint32_t element);

// Whether it is a struct, an array, a matrix or a vector.
bool has_elements(Type type);

// Zero in every scalar. It is spelt out where it can be, because SPIRV-Tools' optimizer, which
// SwiftShader runs, crashes on folding an insertion into an array that is OpConstantNull.
Id zeros_of(Type type);

// Whether it is made of numbers, booleans and pointers alone, and has a fixed size.
bool is_plain_data(Type type);

}  // namespace downshift::passes::checks
