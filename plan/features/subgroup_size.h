#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/features/feature_table.h"

// What the `subgroup_size` setting does to the presented device.
namespace downshift::plan {

// Why a feature cannot exist at the size that is set, if it cannot.
std::optional<std::string> ruled_out_by_size(Feature feature, const Settings& settings);

// The price of running subgroups of `size` lanes, or why that cannot be done.
Emulation emulate_subgroup_size(uint32_t size, const Situation& situation);

// What cannot follow to `size` lanes.
std::vector<Dependent> size_dependents(uint32_t size, const passes::Target& target);
std::vector<Dependent> all_size_dependents();

// Makes every size that `presented` reports `size`. Its workgroup limits must be final.
void present_subgroup_size(uint32_t size, DeviceDescription& presented);

// With the driver's own sizes, lets a workgroup that `presented` allows have enough subgroups.
void allow_largest_workgroup(DeviceDescription& presented, const DeviceDescription& native);

}  // namespace downshift::plan
