#pragma once

#include "passes/checks/checked_shader.h"

namespace downshift::passes::checks {

// The `bounds` check. It changes the control flow, so it must run last.
//
//   x = a[i];  =>  if (i >= N) record(i, N);  x = i < N ? a[i < N ? i : 0] : 0;
//   a[i] = x;  =>  if (i >= N) record(i, N);  if (i < N) a[i] = x;
void check_bounds(CheckedShader& shader);

}  // namespace downshift::passes::checks
