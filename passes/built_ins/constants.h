#pragma once

#include "passes/family.h"

namespace downshift::passes::built_ins {

// Leaves one way of stating the size. A specialized size waits for the stage, and freezes all the
// specialization constants, since any of them may be built from the same ones.
//
//   OpDecorate %size BuiltIn WorkgroupSize      =>  OpExecutionMode %main LocalSize 8 4 1
//   OpExecutionModeId %main LocalSizeId %x %y %z
ir::Change workgroup_size_constant(ir::Module& module, Lowering& lowering);

// Changes nothing on a device group.
//
//   gl_DeviceIndex  =>  0
ir::Change device_index_zero(ir::Module& module, Lowering& lowering);

}  // namespace downshift::passes::built_ins
