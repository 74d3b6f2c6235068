#pragma once

#include <span>

#include "passes/ir/module.h"
#include "passes/options.h"

namespace downshift::passes::float_atomics {

// Lowers float atomics on storage buffers, through a second variable that sees the same descriptor
// as words, and on physical or untyped pointers, which can be cast.
void lower_in_buffers(ir::Module& module, std::span<ir::Instruction* const> atomics,
                      const Target& target);

}  // namespace downshift::passes::float_atomics
