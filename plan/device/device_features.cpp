#include "plan/device/device_features.h"

#include <algorithm>

namespace downshift::plan {
namespace {

bool reports_any(const Extension& extension, FeatureSet features, FeatureTable table) {
  return std::ranges::any_of(table, [&](const FeatureRow& row) {
    return features.contains(row.feature) &&
           std::ranges::count(row.extensions, extension.name, &Extension::name) != 0;
  });
}

}  // namespace

FeatureSet features_of(const DeviceDescription& device, FeatureTable table) {
  const auto has = [&](const Flag& flag) { return device.has(flag); };
  const auto reaches = [&](const Floor& floor) { return device.get(floor.fact) >= floor.at_least; };
  FeatureSet features;
  for (const FeatureRow& row : table) {
    if (std::ranges::all_of(row.flags, has) && std::ranges::all_of(row.floors, reaches)) {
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
  for (const Floor& floor : row.floors) {
    device.set(floor.fact, std::max(device.get(floor.fact), floor.at_least));
  }
  for (const Extension& extension : row.extensions) {
    device.add_extension(extension);
  }
}

void remove_features(DeviceDescription& device, FeatureSet removed, FeatureTable table) {
  const FeatureSet remaining = features_of(device, table) - removed;
  for (const FeatureRow& row : table) {
    if (!removed.contains(row.feature)) {
      continue;
    }
    for (const Flag& flag : flags_of(row)) {
      device.clear(flag);
    }
    for (const Extension& extension : row.extensions) {
      if (!reports_any(extension, remaining, table)) {
        device.remove_extension(extension.name);
      }
    }
  }
}

void drop_below_floors(DeviceDescription& device, FeatureSet removed, FeatureTable table) {
  for (const FeatureRow& row : table) {
    if (!removed.contains(row.feature)) {
      continue;
    }
    for (const Floor& floor : row.floors) {
      device.set(floor.fact, std::min(device.get(floor.fact), floor.without));
    }
  }
}

}  // namespace downshift::plan
