#pragma once

#include "passes/checks/variables.h"

namespace downshift::passes::checks {

// The `undefined` and `precision` checks. Correct shaders compute such values and throw them away,
// so, as in MemorySanitizer, each scalar gets a shadow word that names its origin, and only a use
// that can be seen from outside is a fault: a store, an output, an address or a branch.
//
//   y = x << n;               y = x << n;     y' = n >= 32 ? origin : 0;
//   z = n == 32 ? 0 : y;  =>  z = ...;        z' = n == 32 ? 0 : y';
//   o[i] = z;                 o[i] = z;       if (z' != 0) record(z');
//
// It must run first, since origins are the first sites.
void track_tainted_values(CheckedShader& shader, const std::vector<Variable>& variables);

}  // namespace downshift::passes::checks
