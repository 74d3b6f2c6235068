#pragma once

#include "bench/kernels.h"

namespace downshift::bench {

// Compares RADV's estimates of the cycles that a compute shader takes, through the layer and on the
// bare driver, with subgroups of `lanes`. Only the settings, the GLSL and the target count.
void compare_estimates(benchmark::State& state, const KernelComparison& comparison, uint32_t lanes);

}  // namespace downshift::bench
