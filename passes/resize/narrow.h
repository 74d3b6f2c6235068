#pragma once

#include "passes/subgroup/device.h"

namespace downshift::passes::resize {

// Runs a shader with subgroups of `size` lanes, each an aligned slice of a real one, in any stage.
//
//   gl_SubgroupInvocationID  =>  lane % size
//   subgroupBallot(p)        =>  subgroupBallot(p) >> start & (1 << size) - 1
//   subgroupShuffle(x, i)    =>  subgroupShuffle(x, start + i)
//   subgroupAdd(x)           =>  subgroupClusteredAdd(x, size)
//
// If a real subgroup is the smaller, it is all of one slice, whose upper lanes are inactive. That
// is how stages other than compute get wider subgroups. One lane needs nothing from the device.
ir::Change slice_subgroups(ir::Module& module, uint32_t size, SizeRange real);

}  // namespace downshift::passes::resize
