#pragma once

#include "passes/family.h"

// Runs a shader with a subgroup or workgroup size that the device does not have.
namespace downshift::passes::resize {

Need need(const ir::Header& header, const Options& options);
void run(Lowering& lowering);

}  // namespace downshift::passes::resize
