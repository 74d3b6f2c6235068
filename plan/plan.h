#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash.h"
#include "passes/options.h"
#include "plan/device/device_description.h"
#include "plan/quirks.h"
#include "plan/settings/settings.h"
#include "plan/target.h"

namespace downshift::plan {

enum class Support { native, emulated, unavailable };

std::string_view name_of(Support support);

struct FeatureStatus {
  Feature feature;
  Support support;
  std::string reason;
};

// Something the driver has that the application does not see, on account of a feature.
struct Withheld {
  std::string name;
  std::string reason;
};

// Something the profile has that the application does not get.
struct Unmatched {
  std::string name;  // Of the Vulkan member or extension.
  std::string reason;
};

// Every answer to a query, every edit to vkCreateDevice and every choice of pass comes from here.
struct Plan {
  DeviceDescription driver;
  DeviceDescription native;         // The driver, less `force_lower` if that holds for all shaders.
  DeviceDescription presented;      // Native, plus all that can be emulated exactly, less `hide`.
  passes::Options lowering;         // Carries a shader from presented to native.
  passes::Options exempt_lowering;  // Instead, for those that the settings do not select.
  std::vector<Prerequisite> prerequisites;  // Enabled whether or not the application asks.

  std::set<std::string_view> withheld_commands;  // Those of hidden versions and extensions.

  // Tells code made under this plan from any other. Absent if no shader can be rewritten.
  std::optional<base::Fingerprint> fingerprint;

  std::vector<FeatureStatus> features;  // In the order of the Feature enum.
  std::vector<Withheld> withheld;
  std::vector<QuirkStatus> quirks;

  std::string profile;           // The label of the one that is imitated, if any.
  bool is_whole_device = false;  // Whether all of it is, or only its shader facts.
  std::vector<Unmatched> unmatched;

  passes::SizeRange presented_subgroup_sizes() const;
};

// A pure function of its arguments.
Plan make_plan(const DeviceDescription& driver, const Settings& settings);

// A device with 32 lanes and every feature, to plan for when there is no driver.
DeviceDescription complete_device();

}  // namespace downshift::plan
