#pragma once

#include "tests/support/dumps.h"

namespace downshift::test {

// Moves each float quotient, root and inverse root by some units in the last place. The test
// drivers round them correctly, but Vulkan lets a GPU be further off. Zeros and infinities stay.
Words with_inexact_division(const Words& code, int units);

}  // namespace downshift::test
