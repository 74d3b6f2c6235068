#pragma once

#include "passes/family.h"

// Builds the 8-, 16- and 64-bit types that the target lacks from 32-bit ones.
namespace downshift::passes::types {

Need need(const ir::Header& header, const Options& options);
void run(Lowering& lowering);

}  // namespace downshift::passes::types
