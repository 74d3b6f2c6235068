#pragma once

#include <optional>

#include "base/hash.h"
#include "passes/options.h"

namespace downshift::plan {

// Tells code made under these options from any other. Absent if no shader can be rewritten.
std::optional<base::Fingerprint> fingerprint_of(const passes::Options& options);

}  // namespace downshift::plan
