#pragma once

#include <vector>

#include "plan/plan.h"

namespace downshift::plan {

// Each shader fact that `wanted` has and the presented device does not.
std::vector<Unmatched> find_unmatched(const Plan& plan, const DeviceDescription& wanted);

}  // namespace downshift::plan
