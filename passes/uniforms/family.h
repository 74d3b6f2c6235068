#pragma once

#include "passes/family.h"

// Removes repeated loads of memory that cannot change.
namespace downshift::passes::uniforms {

Need need(const ir::Header& header, const Options& options);
void run(Lowering& lowering);

}  // namespace downshift::passes::uniforms
