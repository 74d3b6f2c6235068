#pragma once

#include <array>
#include <string_view>

#include "passes/enum_set.h"

namespace downshift {

// Something a device may lack and a shader may use.
enum class Feature {
  subgroup_vote,
  subgroup_ballot,
  subgroup_arithmetic,
  subgroup_shuffle,
  subgroup_shuffle_relative,
  subgroup_clustered,
  subgroup_quad,
  subgroup_rotate,
  int8,
  int16,
  int64,
  float16,
  float64,
  storage8,
  storage16,
  draw_parameters,
  large_workgroups,
  workgroup_memory,
  float_atomics,
  formatless_reads,
  expect_assume,
};

using FeatureSet = EnumSet<Feature>;

struct NamedFeature {
  Feature feature;
  std::string_view name;
};

// In the order of the enum. The names are the ones users write in settings.
inline constexpr auto feature_names = std::to_array<NamedFeature>({
    {Feature::subgroup_vote, "subgroup_vote"},
    {Feature::subgroup_ballot, "subgroup_ballot"},
    {Feature::subgroup_arithmetic, "subgroup_arithmetic"},
    {Feature::subgroup_shuffle, "subgroup_shuffle"},
    {Feature::subgroup_shuffle_relative, "subgroup_shuffle_relative"},
    {Feature::subgroup_clustered, "subgroup_clustered"},
    {Feature::subgroup_quad, "subgroup_quad"},
    {Feature::subgroup_rotate, "subgroup_rotate"},
    {Feature::int8, "int8"},
    {Feature::int16, "int16"},
    {Feature::int64, "int64"},
    {Feature::float16, "float16"},
    {Feature::float64, "float64"},
    {Feature::storage8, "storage8"},
    {Feature::storage16, "storage16"},
    {Feature::draw_parameters, "draw_parameters"},
    {Feature::large_workgroups, "large_workgroups"},
    {Feature::workgroup_memory, "workgroup_memory"},
    {Feature::float_atomics, "float_atomics"},
    {Feature::formatless_reads, "formatless_reads"},
    {Feature::expect_assume, "expect_assume"},
});

constexpr std::string_view name_of(Feature feature) {
  return feature_names.at(static_cast<size_t>(feature)).name;
}

inline constexpr FeatureSet all_features = [] {
  FeatureSet all;
  for (const NamedFeature& named : feature_names) {
    all.insert(named.feature);
  }
  return all;
}();

inline constexpr FeatureSet subgroup_features = {
    Feature::subgroup_vote,    Feature::subgroup_ballot,           Feature::subgroup_arithmetic,
    Feature::subgroup_shuffle, Feature::subgroup_shuffle_relative, Feature::subgroup_clustered,
    Feature::subgroup_quad,    Feature::subgroup_rotate,
};

}  // namespace downshift
