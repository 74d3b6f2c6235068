#pragma once

#include "passes/checks/variables.h"

namespace downshift::passes::checks {

// The `races` check. Each element of workgroup memory has shadow words that hold the stamps of its
// latest accesses: one for plain writes, and two for each other kind, so that an invocation's own
// read does not hide another's. An access leaves its stamp, and then looks for a rival's among the
// kinds that it conflicts with. So a race is found in whichever order the two happen to run.
void check_races(CheckedShader& shader, const std::vector<Variable>& variables);

}  // namespace downshift::passes::checks
