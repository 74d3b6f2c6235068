#pragma once

#include "passes/family.h"

namespace downshift::passes::workgroup_memory {

// Whether the settings can make a shader outgrow real workgroup memory: by presenting more, or
// through passes that add variables of their own.
bool may_spill(const Options& options);

Need need(const ir::Header& header, const Options& options);
void run(Lowering& lowering);

}  // namespace downshift::passes::workgroup_memory
