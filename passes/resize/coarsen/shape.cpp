#include "passes/resize/coarsen/shape.h"

#include <algorithm>
#include <bit>

#include "passes/ir/error.h"
#include "passes/resize/sizing.h"

namespace downshift::passes::resize {
namespace {

uint32_t divide_up(uint32_t a, uint32_t b) {
  return (a + b - 1) / b;
}

void check_presented(const ir::WorkgroupSize& workgroup, const Options& options) {
  Target large;
  // Tests and kernels lay one whole subgroup along any axis, so each axis is presented that long.
  for (uint32_t& length : large.max_workgroup_size) {
    length = std::max(length, options.subgroup_size.value_or(1));
  }
  if (std::ranges::count(workgroup, 0) != 0 ||
      !(fits(workgroup, options.target) || fits(workgroup, large))) {
    throw ir::Error("its workgroup of " + std::to_string(workgroup[0]) + " x " +
                    std::to_string(workgroup[1]) + " x " + std::to_string(workgroup[2]) +
                    " is empty or larger than the device's limits, even with large_workgroups");
  }
}

}  // namespace

uint32_t real_invocation_limit(const Target& target, SizeRange real) {
  const bool was_asked_for = real.is_fixed() && !target.subgroup_sizes.is_fixed();
  return was_asked_for && target.max_sized_subgroups != 0
             ? std::min(target.max_workgroup_invocations, real.max * target.max_sized_subgroups)
             : target.max_workgroup_invocations;
}

Shape shape_for(const Demand& demand, const Options& options, SizeRange real) {
  const Target& target = options.target;
  check_presented(demand.workgroup, options);
  Shape shape{.workgroup = demand.workgroup,
              .subgroup_size = demand.subgroup_size,
              .unrolls_loops = target.unrolls_without_hint};
  // Real subgroups help only if their size is known.
  shape.real_lanes = real.is_fixed() && real.max <= demand.subgroup_size ? real.max : 1;
  const uint32_t lanes_in_use = std::min(demand.subgroup_size, std::bit_ceil(shape.invocations()));
  shape.slots_per_round = divide_up(lanes_in_use, shape.real_lanes);

  const uint32_t limit =
      std::min(real_invocation_limit(target, real), target.max_workgroup_size[0]);
  const uint32_t most_subgroups = std::max(limit / shape.real_lanes, 1U);
  const uint32_t subgroups = divide_up(shape.invocations(), demand.subgroup_size);
  shape.rounds = divide_up(subgroups, most_subgroups);
  shape.real_subgroups = divide_up(subgroups, shape.rounds);
  if (shape.real_lanes == 1) {
    // Whole real subgroups cost nothing more, and keep a request for full ones valid.
    const uint32_t rounded = divide_up(shape.real_subgroups, real.max) * real.max;
    shape.real_subgroups = std::min({rounded, most_subgroups, subgroups});
  }
  return shape;
}

}  // namespace downshift::passes::resize
