#pragma once

#include "passes/ir/transform/rewrite.h"

// Fills the variables that have no initializer.
namespace downshift::passes::poison {

//   shared uint a[N];  =>  for (i = gl_LocalInvocationIndex; i < N; i += invocations)
//                            a[i] = 0xDEADBEEF;
//                          barrier();
ir::Change poison_workgroup_memory(ir::Module& module);

// Local and private variables, and the outputs that belong to one invocation and are not built in.
//
//   uint x;  =>  uint x = 0xDEADBEEF;
ir::Change poison_variables(ir::Module& module);

}  // namespace downshift::passes::poison
