#pragma once

#include "passes/checks/checked_shader.h"

namespace downshift::passes::checks {

// The `barriers` check, for a shader with a workgroup barrier that is not proven uniform.
//
//   barrier();  =>  atomicAdd(here, 1);  barrier();
//                   if (here != invocations) record(here);  barrier();  atomicAdd(here, -1);
//
// Every other barrier is doubled to match, and an invocation that has finished goes on to wait at
// pairs of barriers until all have. So the others do not hang on a device that counts arrivals.
void check_barriers(CheckedShader& shader);

}  // namespace downshift::passes::checks
