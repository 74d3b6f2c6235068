#pragma once

#include "passes/ir/module.h"

// Resizing changes which invocations run together, so it must know what each instruction does with
// its neighbours. It knows the core of SPIR-V and a list of extensions. These functions throw an
// ir::Error that names anything else, and the plan hides the extensions that are known to be so.
namespace downshift::passes::resize {

// Whether the module has instructions that the driver spreads over the lanes of its own subgroups.
bool uses_hardware_lanes(const ir::Header& header);

// For any other subgroup size than the driver's.
void refuse_hardware_lanes(ir::Module& module);

// For coarsening, which rebuilds the control flow and the workgroup.
void refuse_unknown_to_coarsening(ir::Module& module);

}  // namespace downshift::passes::resize
