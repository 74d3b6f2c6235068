#pragma once

#include "plan/plan.h"

// Carries out the Vulkan names in `hide`.
namespace downshift::plan {

// The features of Downshift's own that some of the names stand for, as shaderInt64 does for int64.
FeatureSet features_hidden_by_name(const Settings& settings);

void hide_by_name(DeviceDescription& device, const Settings& settings);

// Gives the limits of each feature that was taken away the values of a device without it.
void drop_limits_of_lost_features(DeviceDescription& presented,
                                  std::span<const DeviceDescription* const> models);

}  // namespace downshift::plan
