#pragma once

#include <vector>

#include "plan/device/device_description.h"

// The limits and formats that the specification requires, and that vk.xml does not have.
namespace downshift::plan {

struct RequiredLimit {
  Fact fact;
  uint64_t weakest;
  Fact feature;  // The one that it goes with, if any.
  bool is_raised_by_version;
};

// For each limit that the device reports, given its version and its features. Those of the rarer
// extensions are left out.
std::vector<RequiredLimit> required_limits(const DeviceDescription& device);

// Where Vulkan asks for one of two depth formats, this has the 32-bit one unless `device` has the
// other.
Formats required_formats(const DeviceDescription& device);

}  // namespace downshift::plan
