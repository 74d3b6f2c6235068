#pragma once

#include "plan/device/device_description.h"

namespace downshift::plan {

// A dump gives one device's values, where a requirement gives floors.
enum class Origin { dump, requirement };

// A device with what is claimed, what the specification then requires, and nothing more. Subgroup
// sizes that are not claimed stay zero, and limits without a known minimum stay unstated.
DeviceDescription weakest_device(DeviceDescription claims, Origin origin);

}  // namespace downshift::plan
