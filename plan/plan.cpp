#include "plan/plan.h"

#include <algorithm>
#include <array>
#include <span>

#include "plan/feature_table.h"
#include "plan/fingerprint.h"

namespace downshift::plan {
namespace {

using Table = std::span<const FeatureRow>;

FeatureSet features_of(const DeviceDescription& device, Table table) {
  FeatureSet features;
  for (const FeatureRow& row : table) {
    if (std::ranges::all_of(row.flags, [&](const Flag& flag) { return device.has(flag); })) {
      features.insert(row.feature);
    }
  }
  return features;
}

void add_feature(DeviceDescription& device, const FeatureRow& row) {
  for (const auto* flags : {&row.flags, &row.secondary_flags}) {
    for (const Flag& flag : *flags) {
      device.raise(flag);
    }
  }
  for (const Extension& extension : row.extensions) {
    device.add_extension(extension);
  }
}

bool reports_any(const Extension& extension, FeatureSet features, Table table) {
  return std::ranges::any_of(table, [&](const FeatureRow& row) {
    return features.contains(row.feature) &&
           std::ranges::count(row.extensions, extension.name, &Extension::name) != 0;
  });
}

void remove_features(DeviceDescription& device, FeatureSet removed, Table table) {
  const FeatureSet remaining = features_of(device, table) - removed;
  for (const FeatureRow& row : table) {
    if (!removed.contains(row.feature)) {
      continue;
    }
    for (const auto* flags : {&row.flags, &row.secondary_flags}) {
      for (const Flag& flag : *flags) {
        device.clear(flag);
      }
    }
    for (const Extension& extension : row.extensions) {
      if (!reports_any(extension, remaining, table)) {
        device.remove_extension(extension.name);
      }
    }
  }
}

passes::Target target_for(const DeviceDescription& native, Table table) {
  // A device without subgroups reports no size, and one without size control reports no range.
  const uint32_t size = std::max(native.get(facts::subgroup_size), 1u);
  passes::SizeRange sizes{size, size};
  if (native.get(facts::min_subgroup_size) != 0) {
    sizes = {std::min(size, native.get(facts::min_subgroup_size)),
             std::max(size, native.get(facts::max_subgroup_size))};
  }
  FeatureSet features = all_features;
  for (const FeatureRow& row : table) {
    features = features - FeatureSet{row.feature};
  }
  return {
      .features = features | features_of(native, table),
      .has_legacy_ballot = native.has_extension(VK_EXT_SHADER_SUBGROUP_BALLOT_EXTENSION_NAME),
      .has_legacy_vote = native.has_extension(VK_EXT_SHADER_SUBGROUP_VOTE_EXTENSION_NAME),
      .subgroup_size = size,
      .subgroup_sizes = sizes,
      .max_workgroup_invocations = native.get(facts::max_workgroup_invocations),
      .max_workgroup_memory = native.get(facts::max_workgroup_memory),
      .lanes_run_in_lockstep = native.get(facts::device_type) == VK_PHYSICAL_DEVICE_TYPE_CPU,
      .has_linear_derivatives = native.has({facts::linear_derivatives}),
  };
}

void pay_for(const Possible& emulation, DeviceDescription& presented) {
  for (const Flag& flag : emulation.cleared) {
    presented.clear(flag);
  }
  for (const Limit& limit : emulation.limits) {
    presented.set(limit.fact, std::min(presented.get(limit.fact), limit.at_most));
  }
}

// Decides how the application gets a feature, and adds it to `presented` if it does.
FeatureStatus present(const FeatureRow& row, const Situation& situation,
                      DeviceDescription& presented) {
  const Feature feature = row.feature;
  if (situation.settings.hide.contains(feature)) {
    return {feature, Support::unavailable, "named in hide"};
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
  pay_for(possible, presented);
  return {feature, Support::emulated,
          possible.terms.empty() ? cause : cause + "; emulation " + possible.terms};
}

void withhold(const Dependent& dependent, const FeatureStatus& status, Plan& plan) {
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
    plan.withheld.push_back({dependent.name, std::string(dependent.reason) + ", and " +
                                                 std::string(name_of(status.feature)) + " is " +
                                                 std::string(name_of(status.support))});
  }
}

}  // namespace

std::string_view name_of(Support support) {
  constexpr auto names = std::to_array<std::string_view>({"native", "emulated", "unavailable"});
  return names.at(static_cast<size_t>(support));
}

Plan make_plan(const DeviceDescription& driver, const Settings& settings) {
  const std::vector<FeatureRow> table = feature_table();

  DeviceDescription native = driver;
  remove_features(native, settings.force_lower, table);
  const passes::Options lowering{.target = target_for(native, table),
                                 .opt_in = settings.passes,
                                 .validate = settings.validate};
  Plan plan{.driver = driver,
            .native = native,
            .presented = native,
            .lowering = lowering,
            .fingerprint = fingerprint_of(lowering)};

  const Situation situation{driver, settings, lowering.target};
  for (const FeatureRow& row : table) {
    const FeatureStatus status = present(row, situation, plan.presented);
    if (status.support != Support::native) {
      for (const Dependent& dependent : row.dependents) {
        withhold(dependent, status, plan);
      }
    }
    plan.features.push_back(status);
  }
  remove_features(plan.presented, settings.hide, table);
  return plan;
}

DeviceDescription complete_device() {
  DeviceDescription device("a device with every feature", VK_API_VERSION_1_4);
  const passes::Target defaults;
  device.set(facts::subgroup_size, defaults.subgroup_size);
  device.set(facts::subgroup_stages, VK_SHADER_STAGE_ALL);
  device.set(facts::subgroup_operations, VK_SUBGROUP_FEATURE_BASIC_BIT);
  device.set(facts::max_workgroup_invocations, defaults.max_workgroup_invocations);
  device.set(facts::max_workgroup_memory, defaults.max_workgroup_memory);
  device.raise({facts::linear_derivatives});
  for (const FeatureRow& row : feature_table()) {
    add_feature(device, row);
  }
  return device;
}

}  // namespace downshift::plan
