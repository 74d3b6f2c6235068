#pragma once

#include "passes/ir/builder/value.h"

// Rounds 32-bit floats, or vectors of them, to floats that are also halves. The device needs no
// 16-bit type. Unlike the emulation of that type, this may rely on the device rounding its sums to
// nearest, since Vulkan would allow the other neighbour too. That makes it quicker.
namespace downshift::passes::quirks {

// What becomes of a number below 2^-14, the smallest normal half.
enum class Subnormals {
  rounded,
  flushed,
  exact,  // It is known to be a half already, as a sum of halves is. This is the quickest.
};

ir::Value nearest_half(ir::Value x, Subnormals subnormals);
ir::Value truncated_half(ir::Value x, Subnormals subnormals);

}  // namespace downshift::passes::quirks
