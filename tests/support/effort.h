#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace downshift::test {

// How many times their usual share of seeds or cases the sampling tests run. `./dev soak` raises
// it.
inline uint32_t effort() {
  const char* text = std::getenv("DOWNSHIFT_TEST_EFFORT");
  return text == nullptr ? 1 : static_cast<uint32_t>(std::stoul(text));
}

}  // namespace downshift::test
