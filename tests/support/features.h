#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "passes/feature.h"
#include "passes/opt_in.h"
#include "samples/runtime/abilities.h"

// The tests' own account of features. It shares nothing with the plan's, so that it can catch a
// mistake there.
namespace downshift::test {

inline constexpr FeatureSet type_features = {Feature::int8,     Feature::int16,   Feature::int64,
                                             Feature::float16,  Feature::float64, Feature::storage8,
                                             Feature::storage16};

FeatureSet features_of(const runtime::Abilities& abilities);

// What the current driver has without the layer.
const runtime::Abilities& driver_abilities();
FeatureSet driver_features();

// What a driver must have to run a module, going by its capabilities, extensions and instructions.
FeatureSet features_used_by(std::span<const uint32_t> module);

// Comma-separated names, as settings take them.
std::string to_list(FeatureSet features);
std::string to_list(OptInSet passes);

}  // namespace downshift::test
