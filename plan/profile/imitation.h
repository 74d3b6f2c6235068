#pragma once

#include "plan/plan.h"

// What the `profile` setting does to a plan. Both take settings that have a loaded profile.
namespace downshift::plan {

// The settings to plan with: the profile's subgroup size, and no emulation that it has no use for.
Settings settings_to_imitate(const DeviceDescription& driver, const Settings& settings);

// Cuts the presented device of that plan down to the profile, and lists where it falls short.
void imitate(Plan& plan, const Settings& settings);

}  // namespace downshift::plan
