#pragma once

#include <memory>

#include "plan/plan.h"

namespace downshift::plan {

// Under a profile, shaders must keep to all of the presented device. With `hide` alone, they must
// do without what it names. Null if there is neither: what ran without the layer still runs.
std::shared_ptr<const passes::enforce::Rules> rules_for(const Plan& plan, const Settings& settings);

// All of the presented device, whatever the settings.
std::shared_ptr<const passes::enforce::Rules> all_rules_for(const Plan& plan,
                                                            const Settings& settings);

}  // namespace downshift::plan
