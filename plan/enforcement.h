#pragma once

#include <memory>

#include "plan/plan.h"

namespace downshift::plan {

// Shaders must keep to what a profile decides, and do without what `hide` names. Any other
// capability that the presented device lacks gets a warning: what ran without the layer still runs.
std::shared_ptr<const passes::enforce::Rules> rules_for(const Plan& plan, const Settings& settings);

// For when no driver will see the shader: as if a profile had described the presented device.
std::shared_ptr<const passes::enforce::Rules> profile_rules_for(const Plan& plan,
                                                                const Settings& settings);

// All of the presented device, whatever the settings.
std::shared_ptr<const passes::enforce::Rules> all_rules_for(const Plan& plan,
                                                            const Settings& settings);

}  // namespace downshift::plan
