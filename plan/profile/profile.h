#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "plan/device/device_description.h"

namespace downshift::plan {

// One profile of a Vulkan Profiles file with all that it includes, or a gpuinfo.org report.
struct Profile {
  // The weakest device that meets it, named by its label. A subgroup size it leaves open is zero.
  DeviceDescription device;
  // A dump gives one device's values, where a requirement gives floors.
  bool is_dump = false;
  std::string description;
  std::vector<std::string> warnings;  // On its shader facts.
  std::vector<std::string> warnings_on_the_rest;
};

inline constexpr size_t max_profile_bytes = size_t{4} << 20;

// `source` is a preset or a path. `name` may be empty if it has one profile. Throws SettingError.
Profile load_profile(const std::string& source, const std::string& name);

// For those who use the whole device. A dump can have dozens, so most are only counted.
std::vector<std::string> abridged_warnings(const Profile& profile);

// As a Vulkan Profiles file that stands alone, in the form that the presets have.
std::string to_json(const Profile& profile);

// The device that code must suit to run wherever the profile is met.
DeviceDescription device_to_lower_for(const Profile& profile);

}  // namespace downshift::plan
