#pragma once

#include "passes/ir/transform/rewrite.h"

namespace downshift::passes::uniforms {

// Loads each member of a uniform block or of the push constants once in each function.
//
//                                    float scale = u.scale;
//   if (p) a = u.scale;              if (p) a = scale;
//   else   a = u.scale + 1;     =>   else   a = scale + 1;
//   b = u.tint * u.tint.w;           vec4 tint = u.tint;
//                                    b = tint * tint.w;
ir::Change share_loads(ir::Module& module);

}  // namespace downshift::passes::uniforms
