#pragma once

#include <set>

#include "passes/types/emulation.h"

namespace downshift::passes::types {

// By entry point, the storage buffers into which a pointer is selected, stored or passed to a
// function. An access through a pointer of unknown origin is to one of these.
using EscapingBuffers = std::unordered_map<const ir::EntryPoint*, std::set<Id>>;

EscapingBuffers find_escaping_buffers(Module& module);

}  // namespace downshift::passes::types
