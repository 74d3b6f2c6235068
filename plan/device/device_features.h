#pragma once

#include <span>

#include "plan/device/device_description.h"
#include "plan/features/feature_table.h"

namespace downshift::plan {

// Reads and writes whole features in a device's description, as their rows spell them.

using FeatureTable = std::span<const FeatureRow>;

FeatureSet features_of(const DeviceDescription& device, FeatureTable table);

// Leaves the row's optional flags as they are.
void add_feature(DeviceDescription& device, const FeatureRow& row);

// Between them, these two take features away: one the flags and extensions, the other the limits.
void remove_features(DeviceDescription& device, FeatureSet removed, FeatureTable table);
void drop_below_floors(DeviceDescription& device, FeatureSet removed, FeatureTable table);

}  // namespace downshift::plan
