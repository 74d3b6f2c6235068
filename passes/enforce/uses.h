#pragma once

#include "passes/enforce/rules.h"
#include "passes/ir/module.h"

// Which instructions of a shader call for what.
namespace downshift::passes::enforce {

// Enough to point a person at a line. The verdict goes by the capabilities that are declared.
bool calls_for(const ir::Instruction& instruction, spv::Capability capability);

bool calls_for(const ir::Instruction& instruction, Usage usage);

// Whether a device's supported stages apply to it.
bool is_subgroup_operation(const ir::Instruction& instruction);

}  // namespace downshift::passes::enforce
