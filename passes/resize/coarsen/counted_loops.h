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

// Sharing can make a loop short enough for a driver to unroll, which gains nothing across a barrier
// and takes a CPU driver ten times as long. This tells it not to, unless the shader had a hint.
void keep_barrier_loops_rolled(Function& entry);

}  // namespace downshift::passes::resize
