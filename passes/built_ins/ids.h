#pragma once

#include "passes/ir/transform/rewrite.h"

// These hold for any shape, and follow a specialized size without knowing it.
namespace downshift::passes::built_ins {

//   gl_LocalInvocationID  =>  uvec3(i % w, i / w % h, i / w / h), with i = gl_LocalInvocationIndex
ir::Change local_id_from_index(ir::Module& module);

//   gl_LocalInvocationIndex  =>  (id.z * h + id.y) * w + id.x, with id = gl_LocalInvocationID
ir::Change local_index_from_id(ir::Module& module);

// The workgroup id includes the base of vkCmdDispatchBase, so nothing is added for it.
//
//   gl_GlobalInvocationID  =>  gl_WorkGroupID * gl_WorkGroupSize + gl_LocalInvocationID
ir::Change global_id_from_workgroup(ir::Module& module);

}  // namespace downshift::passes::built_ins
