#pragma once

#include "passes/checks/checked_shader.h"

namespace downshift::passes::checks {

// The `uniformity` check. Where analysis cannot prove that an operand or the control flow is
// uniform, the lanes compare notes through subgroup operations:
//
//   buffers[i].x  =>  if (i != subgroupBroadcastFirst(i)) record(i);
//   dFdx(x)       =>  if (a lane of this quad started, and is not here) record();
void check_uniformity(CheckedShader& shader);

}  // namespace downshift::passes::checks
