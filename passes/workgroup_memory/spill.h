#pragma once

#include "passes/ir/builder/layer_memory.h"
#include "passes/ir/transform/rewrite.h"
#include "passes/options.h"

namespace downshift::passes::workgroup_memory {

// Moves variables of the module's one entry point to the layer's memory, until the rest fit.
//
//   shared float tile[8192];        slot = take_slot();
//   tile[i] = x;               =>   words(slot)[i] = floatBitsToUint(x);
//   barrier();                      memoryBarrierBuffer(); barrier();
ir::Change spill(ir::Module& module, ir::LayerMemory* memory, const Target& target);

}  // namespace downshift::passes::workgroup_memory
