#pragma once

#include "passes/feature.h"
#include "passes/ir/header.h"

namespace downshift::passes::types {

inline constexpr FeatureSet arithmetic_features = {Feature::int8, Feature::int16, Feature::int64,
                                                   Feature::float16, Feature::float64};

// The type and storage features that the capabilities of a module name or imply.
FeatureSet declared_features(const ir::Header& header);

// Removes the capabilities of these features, and the extensions that only they needed.
void withdraw_features(ir::Header& header, FeatureSet features);

}  // namespace downshift::passes::types
