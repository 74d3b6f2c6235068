#include "plan/profile/imitation.h"

#include <algorithm>

#include "base/text.h"
#include "plan/device/fact_value.h"
#include "plan/device/stages.h"
#include "plan/features/feature_table.h"
#include "plan/hiding.h"
#include "plan/profile/profile.h"
#include "plan/profile/shader_facts.h"

namespace downshift::plan {
namespace {

constexpr std::array size_facts = {facts::subgroup_size, facts::min_subgroup_size,
                                   facts::max_subgroup_size};
constexpr std::array workgroup_limits = {facts::max_workgroup_invocations,
                                         facts::max_workgroup_size[0], facts::max_workgroup_size[1],
                                         facts::max_workgroup_size[2]};

bool has_any_of(const FeatureRow& row, const DeviceDescription& device) {
  return std::ranges::any_of(flags_of(row), [&](const Flag& flag) { return device.has(flag); });
}

bool has_larger_workgroups(const DeviceDescription& a, const DeviceDescription& b) {
  return std::ranges::any_of(workgroup_limits,
                             [&](const Fact& limit) { return a.get(limit) > b.get(limit); });
}

void cut_down(const Fact& fact, Plan& plan, const DeviceDescription& wanted) {
  DeviceDescription& presented = plan.presented;
  const uint64_t wants = wanted.value(fact);
  const bool is_set = is_ability(fact) || fact.info().order == Order::superset;
  // A requirement leaves open the limits that have no known minimum.
  const bool is_open =
      !wanted.states(fact) || (wants == 0 && fact == facts::max_workgroup_subgroups);
  if (!is_ordered(fact) || is_subgroup_size(fact) || fact == facts::api_version ||
      (is_open && !is_set)) {
    return;
  }
  if (presented.states(fact)) {
    presented.set(fact, weaker(fact, presented.value(fact), wants));
  } else if (presented.is_beyond_instance(fact)) {
    if (is_ability(fact) && wants == VK_FALSE) {
      presented.set(fact, VK_FALSE);
    }
  } else if (!is_ability(fact) && presented.reports(fact)) {
    presented.set(fact, wants);
  }
}

void cut_down_shader_facts(Plan& plan, const DeviceDescription& wanted) {
  for (const FactId fact : shader_facts()) {
    cut_down(fact, plan, wanted);
  }
  for (const std::string& extension : shader_extensions()) {
    if (!wanted.has_extension(extension)) {
      plan.presented.remove_extension(extension);
    }
  }
}

// The extension lists what a device cannot do. So any driver can present it, and none can hide it.
void present_portability_subset(Plan& plan, const DeviceDescription& wanted) {
  constexpr const char* extension = VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME;
  const bool driver_has_it = plan.driver.has_extension(extension);
  if (driver_has_it == wanted.has_extension(extension)) {
    return;
  }
  plan.presented.add_extension({extension});
  for (const VkStructureType type :
       {structure_type<VkPhysicalDevicePortabilitySubsetFeaturesKHR>,
        structure_type<VkPhysicalDevicePortabilitySubsetPropertiesKHR>}) {
    for (const Member* member : members_of(type)) {
      plan.presented.set(member->fact, (driver_has_it ? plan.driver : wanted).value(member->fact));
    }
  }
}

void cut_down_extensions(DeviceDescription& presented, const DeviceDescription& wanted) {
  for (Extension extension : std::vector(presented.extensions())) {
    presented.remove_extension(extension.name);
    const auto theirs = std::ranges::find(wanted.extensions(), extension.name, &Extension::name);
    if (theirs != wanted.extensions().end()) {
      extension.version = std::min(extension.version, theirs->version);
      presented.add_extension(extension);
    }
  }
}

// The probe sees the 31 bits of VkFormatFeatureFlags. The others are masked in each query.
void cut_down_formats(Plan& plan, const DeviceDescription& wanted) {
  constexpr VkFormatFeatureFlags2 unprobed = ~VkFormatFeatureFlags2{INT32_MAX};
  Formats formats = *wanted.formats();
  for (auto& [format, features] : formats) {
    if (plan.driver.formats() && plan.driver.formats()->contains(format)) {
      features = features &
                 (plan.driver.features_of(format) | FormatFeatures{unprobed, unprobed, unprobed});
    } else if (plan.driver.formats()) {
      features = {};
    }
  }
  plan.presented.set_formats(std::move(formats));
}

void become_whole_device(Plan& plan, const DeviceDescription& wanted) {
  DeviceDescription& presented = plan.presented;
  for (const Fact& fact : all_facts()) {
    if (fact.info().order == Order::identity && wanted.states(fact)) {
      presented.set(fact, wanted.value(fact));
    }
    cut_down(fact, plan, wanted);
  }
  presented.limit_api_version(wanted.api_version());
  presented.copy_layouts = wanted.copy_layouts;
  presented.reported_names = wanted.reported_names;
  if (presented.reported_names.device.empty()) {
    presented.reported_names.device = wanted.name();
  }
  cut_down_extensions(presented, wanted);
  present_portability_subset(plan, wanted);
  cut_down_formats(plan, wanted);
}

// Stages with workgroups are promised full subgroups, and a fragment's quad needs its other lanes.
void add_missing_stages(Plan& plan, const DeviceDescription& wanted) {
  constexpr uint32_t unfit = VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_TASK_BIT_EXT |
                             VK_SHADER_STAGE_MESH_BIT_EXT | VK_SHADER_STAGE_FRAGMENT_BIT;
  if (!plan.presented.has({facts::subgroup_stages, VK_SHADER_STAGE_COMPUTE_BIT})) {
    return;
  }
  const VkShaderStageFlags missing = wanted.get(facts::subgroup_stages) & standard_stages & ~unfit &
                                     ~plan.presented.get(facts::subgroup_stages);
  plan.presented.raise(subgroup_stages(missing));
  plan.lowering.lone_lane_stages = models_of(missing);
}

// With one size for all, any stage may ask for it, and a workgroup may have any number of them.
void offer_size_control(DeviceDescription& presented, const DeviceDescription& wanted) {
  if (presented.has({facts::subgroup_size_control})) {
    presented.set(facts::sizable_stages, presented.get(facts::subgroup_stages));
    presented.set(facts::max_workgroup_subgroups,
                  std::max(presented.get(facts::max_workgroup_subgroups),
                           wanted.get(facts::max_workgroup_subgroups)));
  }
}

void explain(FeatureStatus& status, const FeatureRow& row, const Plan& plan,
             const DeviceDescription& wanted) {
  if (row.feature == Feature::large_workgroups) {
    const uint32_t invocations = wanted.get(facts::max_workgroup_invocations);
    const std::string allowed =
        "the profile allows " + std::to_string(invocations) + " invocations";
    if (invocations < passes::Target().max_workgroup_invocations) {
      const bool is_emulated = has_larger_workgroups(plan.presented, plan.native);
      status = {row.feature, is_emulated ? Support::emulated : Support::unavailable, allowed};
    }
    return;
  }
  if (row.feature == Feature::workgroup_memory) {
    return;
  }
  if (!has_any_of(row, wanted)) {
    status = {row.feature, Support::unavailable, "the profile lacks it"};
    return;
  }
  std::vector<std::string_view> left_out;
  for (const Flag& flag : flags_of(row)) {
    if (flag.mask == VK_TRUE && !wanted.has(flag)) {
      left_out.push_back(name_of(flag.fact));
    }
  }
  if (!left_out.empty()) {
    status.reason += "; the profile lacks " + base::join(left_out, ", ");
  }
}

}  // namespace

Settings settings_to_imitate(const DeviceDescription& driver, const Settings& settings) {
  const DeviceDescription& profile = settings.loaded_profile->device;
  Settings imitating = settings;

  // A driver with the very same range of sizes imitates it best by itself.
  const uint32_t size = profile.get(facts::subgroup_size);
  const bool has_same_range =
      driver.get(facts::min_subgroup_size) != driver.get(facts::max_subgroup_size) &&
      std::ranges::all_of(size_facts,
                          [&](const Fact& fact) { return driver.get(fact) == profile.get(fact); });
  if (!settings.subgroup_size && size != 0 && !has_same_range) {
    imitating.subgroup_size = size;
  }

  const uint32_t memory = std::min(profile.get(facts::max_workgroup_memory), most_workgroup_memory);
  if (settings.imitates_whole_device() && !settings.workgroup_memory &&
      memory > driver.get(facts::max_workgroup_memory)) {
    imitating.workgroup_memory = memory;
  }

  // Emulation has a price, which must not be paid for what nobody will see.
  for (const FeatureRow& row : feature_table()) {
    const bool is_emulated_for_nothing =
        row.feature == Feature::large_workgroups
            ? driver.get(facts::max_workgroup_invocations) <
                      passes::Target().max_workgroup_invocations &&
                  !has_larger_workgroups(profile, driver)
            : !row.flags.empty() && !has_any_of(row, profile) && !has_any_of(row, driver);
    if (is_emulated_for_nothing && !settings.force_lower.contains(row.feature)) {
      imitating.hide.insert(row.feature);
    }
  }
  return imitating;
}

DeviceDescription wanted_device(const DeviceDescription& offered, const Settings& settings) {
  DeviceDescription wanted = settings.loaded_profile->device;
  const FeatureSet amended = settings.force_lower | settings.hide;
  for (const FeatureRow& row : feature_table()) {
    if (!amended.contains(row.feature)) {
      continue;
    }
    for (const Flag& flag : flags_of(row)) {
      offered.has(flag) ? wanted.raise(flag) : wanted.clear(flag);
    }
    for (const Extension& extension : row.extensions) {
      offered.has_extension(extension.name) ? wanted.add_extension(extension)
                                            : wanted.remove_extension(extension.name);
    }
  }
  if ((settings.force_lower - settings.hide).contains(Feature::large_workgroups)) {
    for (const Fact& limit : workgroup_limits) {
      wanted.set(limit, std::max(wanted.get(limit), offered.get(limit)));
    }
    wanted.forget(facts::max_workgroup_subgroups);
  }
  if (settings.subgroup_size) {
    wanted.forget(facts::max_workgroup_subgroups);
  }
  if (settings.workgroup_memory) {
    wanted.forget(facts::max_workgroup_memory);
  }
  for (const Fact& size : size_facts) {
    if (settings.subgroup_size || wanted.get(size) == 0) {
      wanted.forget(size);
    }
  }
  hide_by_name(wanted, settings);
  return wanted;
}

void imitate(Plan& plan, const DeviceDescription& wanted, const Settings& settings) {
  plan.profile = wanted.name();
  plan.is_whole_device = settings.imitates_whole_device();
  add_missing_stages(plan, wanted);
  if (plan.lowering.subgroup_size) {
    offer_size_control(plan.presented, wanted);
  }
  if (plan.is_whole_device) {
    become_whole_device(plan, wanted);
  } else {
    cut_down_shader_facts(plan, wanted);
  }

  for (const FeatureRow& row : feature_table()) {
    FeatureStatus& status = *std::ranges::find(plan.features, row.feature, &FeatureStatus::feature);
    const bool is_decided = plan.is_whole_device || shader_features.contains(row.feature) ||
                            status.support == Support::unavailable;
    if (is_decided && !(settings.hide | settings.force_lower).contains(row.feature)) {
      explain(status, row, plan, wanted);
    }
  }
}

}  // namespace downshift::plan
