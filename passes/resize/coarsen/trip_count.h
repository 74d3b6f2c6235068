#pragma once

#include <optional>

#include "passes/resize/coarsen/slots.h"

namespace downshift::passes::resize {

// A loop that begins as `for (i = first; i < end; i += step)` does, with constants for all three.
struct CountedLoop {
  uint64_t trips;
  bool indexes_local_array;  // With its counter. Drivers unroll such a loop if they can.
};

std::optional<CountedLoop> as_counted_loop(const Block& header);

}  // namespace downshift::passes::resize
