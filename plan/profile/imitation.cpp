#include "plan/profile/imitation.h"

#include <algorithm>

#include "base/text.h"
#include "plan/device/stages.h"
#include "plan/features/feature_table.h"
#include "plan/profile/profile.h"
#include "plan/profile/shader_facts.h"
#include "plan/profile/unmatched.h"

namespace downshift::plan {
namespace {

constexpr std::array subgroup_sizes = {facts::subgroup_size, facts::min_subgroup_size,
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

// The profile's device, as the user's other settings amend it.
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
    wanted.set(facts::max_workgroup_subgroups, 0);
  }
  if (settings.subgroup_size) {
    for (const Fact& size : subgroup_sizes) {
      wanted.set(size, 0);
    }
    wanted.set(facts::max_workgroup_subgroups, 0);
  }
  if (settings.workgroup_memory) {
    wanted.set(facts::max_workgroup_memory, 0);
  }
  return wanted;
}

void cut_down(DeviceDescription& presented, const DeviceDescription& wanted) {
  for (const auto& [fact, kind] : shader_facts()) {
    const uint32_t has = presented.get(fact);
    const uint32_t wants = wanted.get(fact);
    if (kind == ShaderFact::Kind::limit) {
      presented.set(fact, wants == 0 ? has : std::min(has, wants));
    } else if (kind != ShaderFact::Kind::lanes) {
      presented.set(fact, has & wants);
    }
  }
  for (const std::string& extension : shader_extensions()) {
    if (!wanted.has_extension(extension)) {
      presented.remove_extension(extension);
    }
  }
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
      std::ranges::all_of(subgroup_sizes,
                          [&](const Fact& fact) { return driver.get(fact) == profile.get(fact); });
  if (!settings.subgroup_size && size != 0 && !has_same_range) {
    imitating.subgroup_size = size;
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

void imitate(Plan& plan, const Settings& settings) {
  const DeviceDescription wanted = wanted_device(plan.presented, settings);
  add_missing_stages(plan, wanted);
  if (plan.lowering.subgroup_size) {
    offer_size_control(plan.presented, wanted);
  }
  cut_down(plan.presented, wanted);

  for (const FeatureRow& row : feature_table()) {
    if (!(settings.hide | settings.force_lower).contains(row.feature)) {
      explain(*std::ranges::find(plan.features, row.feature, &FeatureStatus::feature), row, plan,
              wanted);
    }
  }
  plan.profile = wanted.name();
  plan.unmatched = find_unmatched(plan, wanted);
}

}  // namespace downshift::plan
