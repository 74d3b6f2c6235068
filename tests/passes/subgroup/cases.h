#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "passes/feature.h"
#include "tests/passes/subgroup/values.h"
#include "tests/support/environment.h"
#include "tests/support/lanes.h"

// Every subgroup operation as a GLSL expression, beside what the specification says it gives.
namespace downshift::test {

// One lane's view of an operation. The last three members are variables in the GLSL too.
struct Lane {
  uint32_t index;
  uint32_t size;
  LaneMask active;
  std::span<const Value> x;  // The operand of every lane.
  uint32_t pick;             // A random lane.
  uint32_t common_pick;      // Another, the same throughout the subgroup.
};

// Gives nothing where the result is undefined.
using Model = std::function<std::optional<Value>(const Lane&)>;

struct Case {
  FeatureSet needs;
  std::string glsl;
  Type operand;
  Type result;
  Model model;
  Operands operands = Operands::any;
};

using Cases = std::vector<Case>;

Cases operator+(Cases first, const Cases& second);

// Reductions, scans and clusters of `cluster_size`, for each operator that `type` has.
Cases arithmetic_cases(Type type, uint32_t cluster_size);

// Broadcasts, shuffles, rotations, quad operations and all-equal.
Cases move_cases(Type type, uint32_t cluster_size);

// Elect, votes, ballots, operations on ballots and the built-in variables.
Cases ballot_cases();

// All of the above that take operands of `type`, with clusters of every size in turn.
Cases typed_cases(Type type, uint32_t turn, uint32_t lanes = current_driver().lanes);

bool needs_four_lanes(const Case& one);

// Those whose GLSL contains `text`. Throws if there are none.
Cases matching(const Cases& cases, std::string_view text);

// Those that need something beyond `native`.
Cases emulated(Cases cases, FeatureSet native);

// One in `stride`, starting from `phase`.
Cases sample(const Cases& cases, size_t stride, size_t phase);

}  // namespace downshift::test
