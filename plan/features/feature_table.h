#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "passes/feature.h"
#include "passes/options.h"
#include "plan/device/device_description.h"
#include "plan/settings/settings.h"

namespace downshift::plan {

// What a row may consult to decide whether its feature can be emulated.
struct Situation {
  const DeviceDescription& driver;
  const Settings& settings;
  const passes::Target& target;
};

struct Limit {
  Fact fact;
  uint32_t at_most;
};

// The feature can be delivered exactly, at this price to the presented device.
struct Possible {
  std::string terms;  // The price in words. Empty if there is none.
  std::vector<Flag> cleared;
  std::vector<Limit> limits;
  // What comes along with it.
  std::vector<Flag> raised;
  std::vector<Extension> added;
};

struct Impossible {
  std::string reason;
};

using Emulation = std::variant<Possible, Impossible>;

inline Emulation always_possible(Feature /*feature*/, const Situation& /*situation*/) {
  return Possible{};
}

// Something that works only on top of the driver's own implementation of a feature.
struct Dependent {
  std::string_view name;
  std::vector<Flag> flags;
  std::vector<std::string_view> extensions;
  std::string_view reason;
};

// A limit that a device with the feature reaches.
struct Floor {
  Fact fact;
  uint32_t at_least;
  uint32_t without;  // What it becomes when the feature is taken away.
};

struct FeatureRow {
  Feature feature;
  // The driver has the feature if it has all of these, and reaches all of these.
  std::vector<Flag> flags;
  std::vector<Floor> floors;
  // Presented and hidden with the feature, although a driver may have it without them.
  std::vector<Flag> secondary_flags;
  // Parts that the driver's own feature may lack, and an emulated one always has.
  std::vector<Flag> optional_flags;
  // Parts of its extensions that only a driver provides. They go when the feature is taken away.
  std::vector<Flag> unemulated_flags;
  // Presented and hidden with the feature. An extension that several rows name stays while any of
  // them does.
  std::vector<Extension> extensions;
  Emulation (*emulation)(Feature, const Situation&) = always_possible;
  // Hidden if the feature is emulated, or if the driver's own is taken away.
  std::vector<Dependent> dependents;
  // Hidden only while the feature is emulated.
  std::vector<Dependent> conflicts;
};

// Primary, secondary, optional and unemulated.
std::vector<Flag> flags_of(const FeatureRow& row);

// Each family of features keeps its rows in one file of plan/features/.
std::vector<FeatureRow> subgroup_rows();
std::vector<FeatureRow> type_rows();
std::vector<FeatureRow> draw_parameter_rows();
std::vector<FeatureRow> workgroup_rows();
std::vector<FeatureRow> workgroup_memory_rows();
std::vector<FeatureRow> instruction_rows();

// What it takes for lowered code to use these subgroup classes, whether or not they are presented.
Emulation emulate_subgroup_classes(FeatureSet classes, const Situation& situation);

// The rows of all families, in the order of the Feature enum.
std::vector<FeatureRow> feature_table();

}  // namespace downshift::plan
