#pragma once

#include "cli/trials/conclusion.h"

namespace downshift::cli {

// Finds the shaders, and then the rewrites, by which the experiment's settings change the outcome.
// The baseline has the values in `against` instead or, if there are none, no settings at all.
Conclusion bisect(Runner& runner, const plan::Source& against);

}  // namespace downshift::cli
