#pragma once

#include "passes/subgroup/operations.h"
#include "passes/subgroup/routes.h"

namespace downshift::passes::subgroup {

// What the subgroup passes know about where the module will run.
struct Device {
  FeatureSet native;
  SizeRange sizes;
  // Whether the driver has several sizes. One that reports 32 lanes may then fill only 8 of each
  // subgroup, as Intel's do, and launch that many more.
  bool may_launch_narrower = false;

  bool has(Feature feature) const { return native.contains(feature); }
  BallotRoute ballots() const { return ballot_route(native, sizes); }
  MoveRoute moves() const { return move_route(native, sizes); }
};

// A constant where the size is fixed.
Value subgroup_size(Builder& b, SizeRange sizes);

// A reduction over the whole subgroup in a form that the device has, which may be one cluster.
Value native_reduce(Op opcode, Value value, const Device& device);

}  // namespace downshift::passes::subgroup
