#pragma once

#include <cstdint>

namespace downshift::passes::poison {

// The bits of a poisoned number of 8 to 64 bits. As a float they are finite and far from zero,
// where a NaN would vanish in a min or max, or under a driver that assumes there are none.
constexpr uint64_t pattern(uint32_t width) {
  return uint64_t{0xDEADBEEFDEADBEEF} >> (64 - width);
}

}  // namespace downshift::passes::poison
