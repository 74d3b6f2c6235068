#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plan/plan.h"

// What the two formats of `downshift info` share.
namespace downshift::cli {

std::string api_version_of(const plan::DeviceDescription& device);
std::vector<std::string_view> subgroup_stages_of(const plan::DeviceDescription& device);

std::string as_json(std::span<const plan::Plan> plans);

}  // namespace downshift::cli
