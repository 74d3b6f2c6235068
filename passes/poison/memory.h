#pragma once

#include "passes/ir/transform/rewrite.h"

namespace downshift::passes::poison {

// A workgroup starts by filling the variables that have no initializer. Booleans become true.
//
//   shared uint a[N];  =>  for (i = gl_LocalInvocationIndex; i < N; i += invocations)
//                            a[i] = 0xDEADBEEF;
//                          barrier();
ir::Change poison_workgroup_memory(ir::Module& module);

}  // namespace downshift::passes::poison
