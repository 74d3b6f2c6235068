#pragma once

#include "plan/plan.h"

// What the `profile` setting does to a plan. All take settings that have a loaded profile.
namespace downshift::plan {

// The settings to plan with: the profile's subgroup size, and no emulation that it has no use for.
Settings settings_to_imitate(const DeviceDescription& driver, const Settings& settings);

// The profile's device, as the user's other settings amend it. What they replace is not stated.
DeviceDescription wanted_device(const DeviceDescription& offered, const Settings& settings);

// Cuts the presented device of that plan down to the wanted one.
void imitate(Plan& plan, const DeviceDescription& wanted, const Settings& settings);

}  // namespace downshift::plan
