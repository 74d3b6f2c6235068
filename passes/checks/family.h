#pragma once

#include "passes/family.h"

// The checks that report. They add code that watches the shader run, and records what would go
// wrong on another device in a block of the layer's memory: see finding.h.
namespace downshift::passes::checks {

Need need(const ir::Header& header, const Options& options);
void run(Lowering& lowering);

}  // namespace downshift::passes::checks
