#pragma once

#include "passes/enum_set.h"

namespace downshift::passes {

// The atomics on 32-bit floats that a driver reports one by one. A move is a load, a store or an
// exchange.
enum class FloatAtomic {
  buffer_move,
  buffer_add,
  buffer_min_max,
  shared_move,
  shared_add,
  shared_min_max,
};

using FloatAtomicSet = EnumSet<FloatAtomic>;

}  // namespace downshift::passes
