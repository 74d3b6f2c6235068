#pragma once

#include <string>
#include <vector>

#include "passes/enum_set.h"

namespace downshift {

// A freedom that Vulkan gives a driver, used as real devices use it. See quirks/table.h.
enum class Quirk {
  mediump,
  flush_denormals,
  round_toward_zero,
  loose_functions,
  fast_math,
  tiled_lanes,
  partial_subgroups,
  reverse_order,
  scalar_descriptors,
};

using QuirkSet = EnumSet<Quirk>;

struct QuirkOptions {
  QuirkSet enabled;
  std::vector<std::string> mediump_sites;  // Empty for all. See quirks/sites.h.
  bool keeps_subnormal_halves = false;     // Many devices flush 32-bit floats only.
};

}  // namespace downshift
