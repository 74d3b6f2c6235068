#pragma once

#include <set>
#include <string>

#include "plan/features/feature_table.h"

// The part of a device that a profile decides even without `imitate = all`.
namespace downshift::plan {

inline constexpr FeatureSet shader_features =
    subgroup_features |
    FeatureSet{Feature::int8,      Feature::int16,           Feature::int64,
               Feature::float16,   Feature::float64,         Feature::storage8,
               Feature::storage16, Feature::draw_parameters, Feature::large_workgroups};

std::set<FactId> shader_facts();
std::set<std::string, std::less<>> shader_extensions();

bool is_subgroup_size(const Fact& fact);

}  // namespace downshift::plan
