#include "plan/plan.h"

#include <algorithm>
#include <array>

#include "plan/device/device_features.h"
#include "plan/enforcement.h"
#include "plan/features/feature_table.h"
#include "plan/features/subgroup_size.h"
#include "plan/features/workgroup_memory.h"
#include "plan/fingerprint.h"
#include "plan/hiding.h"
#include "plan/legality.h"
#include "plan/profile/imitation.h"
#include "plan/profile/profile.h"
#include "plan/profile/unmatched.h"
#include "plan/selection.h"

namespace downshift::plan {
namespace {

void pay_for(const Possible& emulation, DeviceDescription& presented) {
  for (const Flag& flag : emulation.cleared) {
    presented.clear(flag);
  }
  for (const Limit& limit : emulation.limits) {
    presented.set(limit.fact, std::min(presented.get(limit.fact), limit.at_most));
  }
}

void add_extras(const FeatureRow& row, const Possible& emulation, DeviceDescription& presented) {
  for (const auto* flags : {&row.optional_flags, &emulation.raised}) {
    for (const Flag& flag : *flags) {
      presented.raise(flag);
    }
  }
  for (const Extension& extension : emulation.added) {
    presented.add_extension(extension);
  }
}

std::optional<std::string> reason_to_hide(Feature feature, const Settings& settings) {
  return settings.hide.contains(feature) ? "named in hide" : ruled_out_by_size(feature, settings);
}

// Decides how the application gets a feature, and adds it to `presented` if it does.
FeatureStatus present(const FeatureRow& row, const Situation& situation,
                      DeviceDescription& presented) {
  const Feature feature = row.feature;
  if (const auto reason = reason_to_hide(feature, situation.settings)) {
    return {feature, Support::unavailable, *reason};
  }
  if (situation.target.features.contains(feature)) {
    add_feature(presented, row);
    return {feature, Support::native, "the driver has it"};
  }

  const std::string cause = situation.settings.force_lower.contains(feature)
                                ? "named in force_lower"
                                : "the driver lacks it";
  const Emulation emulation = row.emulation(feature, situation);
  if (const auto* impossible = std::get_if<Impossible>(&emulation)) {
    return {feature, Support::unavailable, cause + ", and " + impossible->reason};
  }
  const auto& possible = std::get<Possible>(emulation);
  add_feature(presented, row);
  add_extras(row, possible, presented);
  pay_for(possible, presented);
  return {feature, Support::emulated,
          possible.terms.empty() ? cause : cause + "; emulation " + possible.terms};
}

void withhold(const Dependent& dependent, const std::string& cause, Plan& plan) {
  bool was_presented = false;
  for (const Flag& flag : dependent.flags) {
    was_presented |= plan.presented.has(flag);
    plan.presented.clear(flag);
  }
  for (const std::string_view extension : dependent.extensions) {
    was_presented |= plan.presented.has_extension(extension);
    plan.presented.remove_extension(extension);
  }
  if (was_presented) {
    plan.withheld.push_back(
        {std::string(dependent.name), std::string(dependent.reason) + ", and " + cause});
  }
}

void present_features(FeatureTable table, const Situation& situation, Plan& plan) {
  const FeatureSet drivers_own = features_of(situation.driver, table);
  FeatureSet hidden;
  for (const FeatureRow& row : table) {
    const FeatureStatus status = present(row, situation, plan.presented);
    const std::string cause =
        std::string(name_of(row.feature)) + " is " + std::string(name_of(status.support));
    // Where a feature is simply absent, all that the driver offers works without it.
    const bool is_taken_away =
        status.support == Support::unavailable && drivers_own.contains(row.feature);
    if (status.support == Support::emulated || is_taken_away) {
      for (const Dependent& dependent : row.dependents) {
        withhold(dependent, cause, plan);
      }
    }
    if (status.support == Support::emulated) {
      for (const Dependent& conflict : row.conflicts) {
        withhold(conflict, cause, plan);
      }
    }
    if (reason_to_hide(row.feature, situation.settings)) {
      hidden.insert(row.feature);
    }
    plan.features.push_back(status);
  }
  drop_below_floors(plan.presented, hidden & situation.target.features, table);
  remove_features(plan.presented, hidden, table);
}

void present_sizes(const Situation& situation, Plan& plan) {
  DeviceDescription& presented = plan.presented;
  const std::optional<uint32_t> size = situation.settings.subgroup_size;
  if (!size) {
    allow_largest_workgroup(presented, plan.native);
    return;
  }
  const std::string cause = "subgroup_size is " + std::to_string(*size);
  const Emulation emulation = emulate_subgroup_size(*size, situation);
  if (const auto* impossible = std::get_if<Impossible>(&emulation)) {
    presented.set(facts::subgroup_stages, 0);
    plan.withheld.push_back({"subgroups", cause + ", and " + impossible->reason});
    return;
  }
  pay_for(std::get<Possible>(emulation), presented);
  present_subgroup_size(*size, presented);
  for (const Dependent& dependent : size_dependents(*size, situation.target)) {
    withhold(dependent, cause, plan);
  }
}

// A limit can always be lowered, and raised only by emulation.
void present_workgroup_memory(const Settings& settings, Plan& plan) {
  const auto status =
      std::ranges::find(plan.features, Feature::workgroup_memory, &FeatureStatus::feature);
  const std::optional<uint32_t> chosen = chosen_workgroup_memory(plan.driver, settings);
  if (chosen && (status->support == Support::emulated ||
                 *chosen < plan.presented.get(facts::max_workgroup_memory))) {
    plan.presented.set(facts::max_workgroup_memory, *chosen);
  }
}

Plan plan_features(const DeviceDescription& driver, const Settings& settings) {
  const std::vector<FeatureRow> table = feature_table();

  DeviceDescription native = driver;
  remove_features(native, settings.force_lower, table);
  drop_below_floors(native, settings.force_lower, table);
  FeatureSet features = features_of(native, table);
  if (exceeds_workgroup_memory(driver, native, settings)) {
    features.erase(Feature::workgroup_memory);
  }
  const ChosenQuirks quirks = choose_quirks(settings);
  const passes::Options lowering{.target = target_for(native, features),
                                 .opt_in = settings.passes,
                                 .subgroup_size = settings.subgroup_size,
                                 .validate = settings.validate,
                                 .checks = settings.checks,
                                 .quirks = quirks.options};
  Plan plan{.driver = driver,
            .native = native,
            .presented = native,
            .lowering = lowering,
            .prerequisites = prerequisites_of(native, lowering),
            .quirks = quirks.reasons};

  const Situation situation{driver, settings, lowering.target};
  present_features(table, situation, plan);
  present_sizes(situation, plan);
  present_workgroup_memory(settings, plan);
  return plan;
}

void withhold_commands(Plan& plan) {
  for (const auto& [name, available] : all_commands()) {
    if (plan.driver.meets(available) && !plan.presented.meets(available)) {
      plan.withheld_commands.insert(name);
    }
  }
}

Plan plan_presented_device(const DeviceDescription& driver, Settings settings) {
  settings.hide = settings.hide | features_hidden_by_name(settings);
  const Profile* profile = settings.loaded_profile.get();
  Plan plan = plan_features(driver, profile ? settings_to_imitate(driver, settings) : settings);
  std::vector models = {&driver};
  std::optional<DeviceDescription> wanted;
  if (profile) {
    wanted = wanted_device(plan.presented, settings);
    imitate(plan, *wanted, settings);
    models.push_back(&profile->device);
  }
  hide_by_name(plan.presented, settings);
  make_legal(plan, models,
             profile && !plan.is_whole_device ? VersionPolicy::keep : VersionPolicy::may_lower);
  drop_limits_of_lost_features(plan.presented, models);
  withhold_commands(plan);
  if (wanted) {
    plan.unmatched = find_unmatched(plan, *wanted);
  }
  return plan;
}

}  // namespace

std::string_view name_of(Support support) {
  constexpr auto names = std::to_array<std::string_view>({"native", "emulated", "unavailable"});
  return names.at(static_cast<size_t>(support));
}

passes::SizeRange Plan::presented_subgroup_sizes() const {
  return target_for(presented, {}).subgroup_sizes;
}

Plan make_plan(const DeviceDescription& driver, const Settings& settings) {
  Plan plan = plan_presented_device(driver, settings);
  plan.lowering.enforced = rules_for(plan, settings);
  plan.fingerprint = fingerprint_of(plan.lowering);
  if (has_selection(settings)) {
    admit_exempt_shaders(plan, make_plan(driver, for_exempt_shaders(settings)), settings);
  }
  return plan;
}

}  // namespace downshift::plan
