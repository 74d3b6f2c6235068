#include "passes/subgroup/routes.h"

namespace downshift::passes::subgroup {

bool can_reduce(FeatureSet native, SizeRange sizes) {
  return native.contains(Feature::subgroup_arithmetic) ||
         (native.contains(Feature::subgroup_clustered) && sizes.is_fixed());
}

BallotRoute ballot_route(FeatureSet native, SizeRange sizes) {
  if (native.contains(Feature::subgroup_ballot)) {
    return BallotRoute::native;
  }
  if (can_reduce(native, sizes)) {
    return BallotRoute::reduction;
  }
  // Shuffles are no help here: reading a lane is undefined until we know that it is active.
  return native.contains(Feature::subgroup_vote) ? BallotRoute::votes
                                                 : BallotRoute::workgroup_memory;
}

MoveRoute move_route(FeatureSet native, SizeRange sizes) {
  if (native.contains(Feature::subgroup_shuffle)) {
    return MoveRoute::shuffle;
  }
  if (native.contains(Feature::subgroup_shuffle_relative)) {
    return MoveRoute::relative_shuffles;
  }
  if (native.contains(Feature::subgroup_ballot)) {
    return MoveRoute::broadcasts;
  }
  return can_reduce(native, sizes) ? MoveRoute::reductions : MoveRoute::workgroup_memory;
}

bool fills_subgroups_unasked(const Target& target) {
  return target.lanes_run_in_lockstep && target.subgroup_sizes.is_fixed();
}

bool needs_workgroup_memory(Feature feature, const Target& target) {
  if (!subgroup_features.contains(feature) || target.features.contains(feature)) {
    return false;
  }
  const bool for_ballots =
      ballot_route(target.features, target.subgroup_sizes) == BallotRoute::workgroup_memory;
  const bool for_moves =
      move_route(target.features, target.subgroup_sizes) == MoveRoute::workgroup_memory;
  switch (feature) {
    case Feature::subgroup_shuffle:
    case Feature::subgroup_shuffle_relative:
    case Feature::subgroup_quad:
    case Feature::subgroup_rotate:
      return for_moves;
    default:
      return for_ballots || for_moves;
  }
}

}  // namespace downshift::passes::subgroup
