#pragma once

#include "passes/subgroup/operations.h"

// The two extensions that came before SPIR-V 1.3 become its core instructions, which later passes
// lower further if they must.
namespace downshift::passes::subgroup {

//   ballotARB(p)  =>  subgroupBallot(p)
Change modernize_ballots(Module& module);

//   anyInvocationARB(p)  =>  subgroupAny(p)
Change modernize_votes(Module& module);

}  // namespace downshift::passes::subgroup
