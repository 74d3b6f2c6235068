#pragma once

#include "passes/types/emulation.h"

// Memory that holds a type which the target cannot keep there is seen as words instead, and keeps
// its layout to the byte.
//
//   x = bytes[i]  =>  x = words[i / 4] >> i % 4 * 8 & 0xFF
//   bytes[i] = x  =>  atomicAnd(words[i / 4], ...); atomicOr(words[i / 4], ...)
namespace downshift::passes::types {

// Where ranges are padded, makes OpArrayLength of any buffer go by the true size.
Change correct_array_lengths(Module& module);

// Behind buffer device addresses. A pointer to such memory becomes a uvec2.
Change lower_addresses(Module& module, const Emulation& emulation);

// In storage and uniform buffers, push constants and workgroup blocks. Other workgroup variables
// are only packed into words if they would take more than `workgroup_memory` bytes when widened.
Change lower_variables(Module& module, const Emulation& emulation, uint32_t workgroup_memory);

}  // namespace downshift::passes::types
