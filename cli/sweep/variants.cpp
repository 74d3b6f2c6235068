#include "cli/sweep/variants.h"

#include <algorithm>

#include "base/text.h"
#include "cli/launch/environment.h"
#include "cli/setting_options.h"
#include "cli/wording.h"

namespace downshift::cli {
namespace {

// The option --quirks, which elsewhere turns them all on at once, here lists those to try.
std::vector<std::string> quirks_to_try(const plan::Source& options, const plan::Settings& common) {
  return value_in(options, "quirks") ? chosen_items(common, "quirks") : std::vector<std::string>();
}

std::vector<std::string> default_sizes(const Launch& launch) {
  if (launch.has_browser()) {
    return {"4", "8", "16", "32", "64", "128"};  // WebGPU promises at least 4 lanes.
  }
  return {"1", "2", "4", "8", "16", "32", "64", "128"};
}

std::vector<Variant> devices_for(const plan::Source& options, const SweepAxes& axes) {
  const base::Environment environment = base::read_environment();
  std::vector<Variant> devices;
  const auto add = [&](const std::string& setting, const std::string& value, const char* flag) {
    if (value_in(options, setting)) {
      throw plan::SettingError("sweep varies " + flag_for(setting) + " itself; list it in " + flag);
    }
    plan::Source own = with(options, setting, value);
    own.assignments.back().origin = flag;
    devices.push_back({value, own});
    return settings_of_layer(own, environment).settings;
  };
  for (const std::string& size : axes.sizes) {
    const std::optional<uint32_t> lanes = add("subgroup_size", size, "--sizes").subgroup_size;
    devices.back().label = lanes ? count_of(*lanes, "lane") : "the driver's size";
  }
  for (const std::string& profile : axes.profiles) {
    add("profile", profile, "--profiles");
  }
  return devices.empty() ? std::vector{Variant{"", options}} : devices;
}

Variant with_quirks(const Variant& device, const std::string& label, const std::string& quirks) {
  return {device.label + (device.label.empty() ? "" : ", ") + label,
          with(device.options, "quirks", quirks)};
}

}  // namespace

Schedule schedule_for(const Launch& launch, SweepAxes axes) {
  const plan::Settings common =
      settings_of_layer(launch.settings, base::read_environment()).settings;
  const std::vector<std::string> quirks = quirks_to_try(launch.settings, common);
  if (axes.sizes.empty() && axes.profiles.empty() && quirks.empty()) {
    axes.sizes = default_sizes(launch);
  }

  Schedule schedule = {.quirks = quirks};
  if (quirks.size() > 1) {
    schedule.quirks.emplace_back("all together");
  }
  std::vector<Variant>& variants = schedule.variants;
  for (const Variant& device : devices_for(launch.settings, axes)) {
    variants.push_back(quirks.empty() ? device : with_quirks(device, "no quirks", "none"));
    for (const std::string& quirk : quirks) {
      variants.push_back(with_quirks(device, quirk, quirk));
    }
    if (quirks.size() > 1) {
      variants.push_back(with_quirks(device, schedule.quirks.back(), base::join(quirks, ",")));
    }
  }

  // Otherwise each run would overwrite the lowered shaders of the one before.
  for (size_t i = 0; i < variants.size() && !common.dump_dir.empty(); ++i) {
    variants[i].options =
        with(variants[i].options, "dump_dir", common.dump_dir + "/run" + std::to_string(i + 1));
  }
  return schedule;
}

plan::Source differing_settings(const plan::Source& reference, const plan::Source& subject) {
  plan::Source differing;
  for (const char* setting : {"subgroup_size", "profile", "quirks"}) {
    if (const auto value = value_in(reference, setting); value != value_in(subject, setting)) {
      differing = with(differing, setting, value.value_or(""));
    }
  }
  return differing;
}

}  // namespace downshift::cli
