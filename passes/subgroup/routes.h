#pragma once

#include "passes/options.h"

// Every subgroup operation can be built from two primitives: a ballot, which gives the active
// lanes, and a move of a value between lanes. This file chooses where each comes from on a given
// device.
namespace downshift::passes::subgroup {

// Both list the cheapest first.
enum class BallotRoute { native, reduction, votes, workgroup_memory };
enum class MoveRoute { shuffle, relative_shuffles, broadcasts, reductions, workgroup_memory };

// Whether the device can reduce a whole subgroup. One cluster will do, if its width is known.
bool can_reduce(FeatureSet native, SizeRange sizes);

BallotRoute ballot_route(FeatureSet native, SizeRange sizes);
MoveRoute move_route(FeatureSet native, SizeRange sizes);

// Whether the driver is known to launch full subgroups wherever a stage could require them.
bool fills_subgroups_unasked(const Target& target);

// Whether emulating `feature` takes workgroup memory, and so works in compute shaders only.
bool needs_workgroup_memory(Feature feature, const Target& target);

}  // namespace downshift::passes::subgroup
