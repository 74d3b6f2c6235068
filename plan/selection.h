#pragma once

#include <string>

#include "plan/plan.h"

// `only_shaders` and `skip_shaders`. A shader that they leave out is exempt from the rewriting that
// the user asked for, and still gets what the driver cannot run it without.
namespace downshift::plan {

bool has_selection(const Settings& settings);
// Whether either setting holds a debug name, which is known only after a module has been created.
bool selects_by_name(const Settings& settings);

// The settings that exempt shaders are planned with.
Settings for_exempt_shaders(Settings settings);

// Makes room in `plan` for the shaders that are lowered under `exempt` instead.
void admit_exempt_shaders(Plan& plan, const Plan& exempt, const Settings& settings);

}  // namespace downshift::plan
