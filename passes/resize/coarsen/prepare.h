#pragma once

#include "passes/resize/coarsen/slots.h"

// The form of an entry point that scheduling and cloning work on.
namespace downshift::passes::resize {

// Inlines calls, makes empty slots return at once, and does both of the following.
void prepare_for_slots(Function& entry, const Slots& slots);

// Turns local variables into SSA values where it can, and tidies up after that.
void promote_to_values(Function& entry);

// Normalizes loops, gives each sync point a block of its own, and leaves no pointer or handle live
// from one block to another.
void normalize_blocks(Function& entry, const Shape& shape);

}  // namespace downshift::passes::resize
