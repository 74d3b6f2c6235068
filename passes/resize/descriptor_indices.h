#pragma once

#include "passes/family.h"

namespace downshift::passes::resize {

// A shader may index an array of descriptors with whatever is uniform in its subgroup, and say
// nothing. Once a real subgroup holds several logical ones, the driver has to be told.
//
//   buffers[i].x  =>  buffers[nonuniformEXT(i)].x
//
// Leaves a note for each kind of descriptor that the device cannot index like that.
void mark_descriptor_indices(Lowering& lowering);

}  // namespace downshift::passes::resize
