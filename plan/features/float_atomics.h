#pragma once

#include "plan/features/feature_table.h"

namespace downshift::plan {

FeatureRow float_atomics_row();

// A driver may have some of them, and those are left to it.
passes::FloatAtomicSet float_atomics_of(const DeviceDescription& device);

}  // namespace downshift::plan
