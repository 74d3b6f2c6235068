#pragma once

#include <string>

#include "plan/device/device_description.h"
#include "plan/profile/claims.h"

namespace downshift::plan {

// A device with what is claimed, what the specification then requires, and nothing more. Subgroup
// sizes that are not claimed stay zero.
DeviceDescription weakest_device(const Claims& claims, std::string name, uint32_t api_version);

}  // namespace downshift::plan
