#pragma once

#include "passes/family.h"

// Gives subgroups to a stage in which the driver has none. Each invocation is lane 0 of a subgroup
// whose other lanes are inactive, which Vulkan allows wherever it does not promise full ones.
//
//   gl_SubgroupSize    =>  the presented size
//   subgroupBallot(p)  =>  uvec4(p, 0, 0, 0)
//   subgroupAdd(x)     =>  x
namespace downshift::passes::lone_lanes {

Need need(const ir::Header& header, const Options& options);
void run(Lowering& lowering);

}  // namespace downshift::passes::lone_lanes
