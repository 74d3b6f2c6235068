#pragma once

#include "passes/family.h"

// Builds the subgroup operations that the target lacks from those that it has.
namespace downshift::passes::subgroup {

Need need(const ir::Header& header, const Options& options);
void run(Lowering& lowering);

}  // namespace downshift::passes::subgroup
