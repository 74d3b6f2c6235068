#pragma once

#include <optional>

#include "passes/options.h"
#include "plan/hash.h"

namespace downshift::plan {

// Tells code made under these options from any other. Absent if no shader can be rewritten.
std::optional<Fingerprint> fingerprint_of(const passes::Options& options);

}  // namespace downshift::plan
