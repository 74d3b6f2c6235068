#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

// How large a module may be if it is to be rewritten. docs/settings.md states these to users.
namespace downshift::ir {

inline constexpr size_t max_module_bytes = size_t{64} << 20;

// SPIR-V's own limit on the id bound, which every Vulkan driver must accept and need not exceed.
inline constexpr uint32_t max_id_bound = 0x3FFFFF;

// SPIR-V's own limit for control flow. It holds here for types, constants and calls too, so that a
// pass may recurse over any of them.
inline constexpr uint32_t max_nesting = 1023;

// Long vectors may have any length, and passes take them apart.
inline constexpr uint32_t max_vector_components = 1024;

// All that reading and rewriting a module may create, including what is removed again.
constexpr size_t max_words_made_from(size_t input_words) {
  constexpr size_t mebiwords = size_t{1} << 20;
  return std::min(4 * mebiwords + 64 * input_words, 32 * mebiwords);
}

}  // namespace downshift::ir
