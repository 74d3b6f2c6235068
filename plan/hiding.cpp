#include "plan/hiding.h"

#include <algorithm>

#include "plan/device/fact_value.h"
#include "plan/device/required_limits.h"
#include "plan/features/feature_table.h"

namespace downshift::plan {

FeatureSet features_hidden_by_name(const Settings& settings) {
  FeatureSet features;
  for (const FeatureRow& row : feature_table()) {
    if (row.flags.size() == 1 && settings.hidden_names.contains(name_of(row.flags.front().fact))) {
      features.insert(row.feature);
    }
  }
  return features;
}

void hide_by_name(DeviceDescription& device, const Settings& settings) {
  for (const std::string_view name : settings.hidden_names) {
    device.remove_extension(name);
    for (const FactId fact : facts_named(name)) {
      device.clear({fact});
    }
  }
}

void drop_limits_of_lost_features(DeviceDescription& presented,
                                  std::span<const DeviceDescription* const> models) {
  for (const RequiredLimit& limit : required_limits(presented)) {
    const auto has_it = [&](const DeviceDescription* device) {
      return device->has({limit.feature});
    };
    if (std::ranges::all_of(models, has_it) && !has_it(&presented)) {
      presented.set(limit.fact, weaker(limit.fact, presented.value(limit.fact), limit.weakest));
    }
  }
}

}  // namespace downshift::plan
