#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tests/support/lanes.h"

namespace downshift::test::divergent {

// What the lanes of a subgroup bring to an operation.
struct Operands {
  uint32_t size;
  LaneMask active;
  std::vector<uint32_t> x;  // By lane.
};

// A uint expression of ${x}, with a defined result whichever lanes are active.
struct Operation {
  std::string glsl;
  std::function<uint32_t(const Operands&, uint32_t lane)> model;
};

// Those that are valid in a subgroup of `size` lanes.
std::vector<Operation> operations_for(uint32_t size);

// The GLSL functions that the operations call.
std::string operation_helpers();

}  // namespace downshift::test::divergent
