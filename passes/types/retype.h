#pragma once

#include "passes/types/emulation.h"

namespace downshift::passes::types {

// Replaces each emulated type by its representation, and converts the constants. By now such values
// may only be passed around: any other instruction on them is refused.
//
//   %5 = OpConstant %ulong 0x100000002  =>  %5 = OpConstantComposite %v2uint %uint_2 %uint_1
Change retype(Module& module, const Emulation& emulation);

}  // namespace downshift::passes::types
