#pragma once

#include <span>
#include <string>

#include "plan/plan.h"

// Taking one thing from a device can leave others that Vulkan allows only together with it.
namespace downshift::plan {

enum class VersionPolicy { may_lower, keep };

// Withholds from the presented device whatever has lost something that it requires, and lowers its
// version where that has. A rule that one of the `models` breaks is not the plan's to mend.
void make_legal(Plan& plan, std::span<const DeviceDescription* const> models, VersionPolicy policy);

// As "Vulkan 1.2", "VK_KHR_16bit_storage", "shaderInt64" or "vote operations".
std::string name_of(const Term& term);

}  // namespace downshift::plan
