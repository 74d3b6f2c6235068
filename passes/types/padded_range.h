#pragma once

#include <cstdint>

// A driver that checks bounds drops the last word of a range that holds only a part of it.
// So such a range is bound with that word whole, and then one byte more for each byte that this
// added. Those can be measured but not accessed, and they tell the shader the true size.
//
//   true size   4   5   6   7   8
//   bound       4  11  10   9   8
namespace downshift::passes::types {

// The most that a range grows beyond a whole number of words.
inline constexpr uint32_t most_range_padding = 3;

constexpr uint64_t padded_range(uint64_t size) {
  return size + 2 * (-size & most_range_padding);
}

// Takes a number, or the builder's Value.
template <typename Number>
constexpr Number true_range(Number padded) {
  return padded - 2 * (padded & most_range_padding);
}

}  // namespace downshift::passes::types
