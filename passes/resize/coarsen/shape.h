#pragma once

#include <cstdint>

#include "passes/ir/analysis/workgroup_size.h"
#include "passes/options.h"

namespace downshift::passes::resize {

// How the invocations that a shader asks for are dealt out to the real ones. Each real invocation
// has slots, and each slot holds one logical invocation. With 2 real lanes and subgroups of 4:
//
//                          round 0         round 1
//   slot                   0     1         2     3
//   subgroup 0, lane 0     0     2         8     10      <- LocalInvocationIndex
//   subgroup 0, lane 1     1     3         9     11
//   subgroup 1, lane 0     4     6         12    14
//   subgroup 1, lane 1     5     7         13    15
//
// Neighbouring logical lanes are neighbouring real lanes, so memory accesses coalesce as the
// shader's author meant them to, and an operation among a few neighbours is the driver's own.
struct Shape {
  ir::WorkgroupSize workgroup;
  uint32_t subgroup_size;  // The logical one.
  uint32_t real_lanes;     // 1 if real subgroups are not used at all.
  // A power of two. It is below subgroup_size / real_lanes if the workgroup does not need more.
  uint32_t slots_per_round;
  uint32_t real_subgroups;
  uint32_t rounds;  // The logical subgroups that each real one carries.
  // Whether the driver will unroll the loops over a local array, and so keep it in registers.
  bool unrolls_loops;

  uint32_t invocations() const { return workgroup[0] * workgroup[1] * workgroup[2]; }
  uint32_t real_invocations() const { return real_subgroups * real_lanes; }
  uint32_t slots() const { return rounds * slots_per_round; }
  bool has_empty_slots() const { return real_invocations() * slots() > invocations(); }
  // Otherwise a slot's real subgroup is its logical one, and subgroup operations can stay.
  bool is_widened() const { return subgroup_size > real_lanes; }
};

struct Demand {
  ir::WorkgroupSize workgroup;
  uint32_t subgroup_size;  // 1 for a shader that cannot tell.
};

// The most real invocations that a workgroup may have with these real subgroups.
uint32_t real_invocation_limit(const Target& target, SizeRange real);

// Throws ir::Error for a workgroup beyond what is presented.
Shape shape_for(const Demand& demand, const Options& options, SizeRange real);

}  // namespace downshift::passes::resize
