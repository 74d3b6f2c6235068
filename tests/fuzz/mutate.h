#pragma once

#include <string_view>
#include <vector>

#include "tests/support/random.h"

namespace downshift::test::fuzz {

inline constexpr size_t generator_word = 2;

// Leaves out any bytes after the last whole word.
std::vector<uint32_t> words_in(std::string_view bytes);

// Changes an instruction or a few, or the generator word. Unlike a change to random bytes, that
// mostly gets past the parser, and often leaves the module valid.
void mutate_module(std::vector<uint32_t>& words, Random& random);

}  // namespace downshift::test::fuzz
