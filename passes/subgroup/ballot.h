#pragma once

#include "passes/subgroup/device.h"

namespace downshift::passes::subgroup {

// For a device without the ballot class. By its BallotRoute, subgroupBallot(p) becomes
//
//   reduction          subgroupOr(p ? 1 << lane : 0)
//   votes              subgroupAny(p && lane == 0) | subgroupAny(p && lane == 1) << 1 | ...
//   workgroup memory   atomicOr(scratch, p ? 1 << lane : 0), between barriers
Change lower_ballots(Module& module, const Device& device);

// One of the five instructions that read a ballot becomes integer arithmetic, masked to the
// subgroup.
//
//   subgroupBallotBitCount(m)  =>  bitCount(m.x & (1 << size) - 1)
Change lower_ballot_reader(Module& module, Op opcode, SizeRange sizes);

// All five, and the mask built-ins.
Change lower_lane_masks(Module& module, SizeRange sizes);

//   gl_SubgroupLtMask  =>  uvec4((1 << lane) - 1, 0, 0, 0), and so on for the other four
Change lower_mask_built_ins(Module& module, SizeRange sizes);
bool declares_mask_built_in(Module& module);

//   subgroupElect()  =>  lane == findLSB(subgroupBallot(true))
Change elect_to_ballot(Module& module, SizeRange sizes);

}  // namespace downshift::passes::subgroup
