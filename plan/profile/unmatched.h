#pragma once

#include <vector>

#include "plan/plan.h"

namespace downshift::plan {

// What `wanted` has and the presented device does not, as far as the plan imitates it.
std::vector<Unmatched> find_unmatched(const Plan& plan, const DeviceDescription& wanted);

}  // namespace downshift::plan
