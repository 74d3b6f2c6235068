#pragma once

#include "plan/features/feature_table.h"

// `workgroup_memory` is a setting as well as a feature. The setting says how much is presented, and
// the feature is emulated when that is more than the driver has.
namespace downshift::plan {

// The limit to present if the settings choose one. `force_lower` alone chooses the driver's.
std::optional<uint32_t> chosen_workgroup_memory(const DeviceDescription& driver,
                                                const Settings& settings);

// Whether that takes more than `native` has.
bool exceeds_workgroup_memory(const DeviceDescription& driver, const DeviceDescription& native,
                              const Settings& settings);

}  // namespace downshift::plan
