#pragma once

#include "passes/types/emulation.h"

namespace downshift::passes::types {

// Gives stage inputs and outputs 32-bit types that take the same locations and components, and
// converts at each access.
//
//   f16vec3  =>  vec3        double  =>  uvec2        dvec3  =>  struct { uvec4; uvec2; }
//   int16_t  =>  int         dvec2   =>  uvec4        dmat2  =>  uvec4[2]
Change lower_interface(Module& module, const Emulation& emulation);

}  // namespace downshift::passes::types
