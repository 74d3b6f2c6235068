#pragma once

#include "passes/ir/transform/rewrite.h"

namespace downshift::passes::built_ins {

// Tests the whole mask: picking one bit with gl_SampleID would turn on per-sample shading. Demotion
// does not clear the mask, so a shader that demotes keeps a flag as well.
//
//   gl_HelperInvocation, helperInvocationEXT()  =>  gl_SampleMaskIn[0] == 0 || demoted
//   demote;                                     =>  demoted = true; demote;
ir::Change helper_from_sample_mask(ir::Module& module);

}  // namespace downshift::passes::built_ins
