#pragma once

#include "passes/enum_set.h"

namespace downshift {

// A rewrite that makes a shader's own mistakes show.
enum class Check { poison };

using CheckSet = EnumSet<Check>;

}  // namespace downshift
