#pragma once

#include "passes/ir/transform/rewrite.h"

// A shader can tell the subgroup size without any subgroup instruction. On hardware, lanes run in
// step, so one reads what its neighbour wrote to workgroup memory although no barrier lies between.
// Vulkan promises no such thing, but shaders count on it, and break where subgroups are narrower.
namespace downshift::passes::resize {

// Whether the shader may read workgroup memory that it wrote since the last workgroup barrier.
bool may_count_on_lockstep(ir::Module& module);

// Makes a subgroup wait wherever the order of its lanes' accesses to workgroup memory could show.
//
//   s[i] = x;  y = s[i ^ 7];   =>   s[i] = x;  subgroupBarrier();  y = s[i ^ 7];
ir::Change keep_lanes_in_step(ir::Module& module);

}  // namespace downshift::passes::resize
