#pragma once

#include "passes/ir/module.h"

// Upkeep of the global section, for passes that edit types and constants in place.
namespace downshift::ir {

// New globals are added last. This moves each before the first global that refers to it.
void sort_globals(Module& module);

// Removes the pointer, array and struct types that nothing refers to. Globals must be in order.
void remove_unused_types(Module& module);

}  // namespace downshift::ir
