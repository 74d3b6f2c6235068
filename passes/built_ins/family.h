#pragma once

#include "passes/family.h"

// Computes built-in values from other built-in values.
namespace downshift::passes::built_ins {

Need need(const ir::Header& header, const Options& options);
void run(Lowering& lowering);

}  // namespace downshift::passes::built_ins
