#pragma once

#include "passes/types/emulation.h"

// The bits of a value as words, which any device can handle: 32-bit unsigned integers, lowest
// first. A narrow component makes one word, zero-extended, and a 64-bit one makes two.
namespace downshift::passes::types {

// Of a scalar, vector or physical pointer: how many bits of each word it fills, and how many words.
uint32_t bits_per_word(Type type);
uint32_t word_count(Type type);

// Both take native types as well as emulated ones.
std::vector<Value> to_words(Value value, const Emulation& emulation);
Value from_words(Type type, Values words, const Emulation& emulation);

// Lowers each OpBitcast from or to an emulated type, and the packing of doubles.
//
//   pack32(u16vec2(a, b))  =>  a | b << 16
Change lower_bitcasts(Module& module, const Emulation& emulation);

}  // namespace downshift::passes::types
