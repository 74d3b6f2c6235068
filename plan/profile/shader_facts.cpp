#include "plan/profile/shader_facts.h"

#include <algorithm>

#include "plan/features/subgroup_size.h"

namespace downshift::plan {
namespace {

using enum ShaderFact::Kind;

// What a device has only together with a feature, or only at its own subgroup size.
std::vector<Dependent> all_dependents() {
  std::vector<Dependent> all = all_size_dependents();
  for (const FeatureRow& row : feature_table()) {
    all.insert(all.end(), row.dependents.begin(), row.dependents.end());
  }
  return all;
}

}  // namespace

std::vector<ShaderFact> shader_facts() {
  std::vector<ShaderFact> all = {
      {facts::subgroup_size, lanes},
      {facts::min_subgroup_size, lanes},
      {facts::max_subgroup_size, lanes},
      {facts::subgroup_stages, stages},
      {facts::subgroup_operations, operations},
      {facts::subgroup_extended_types, boolean},
      {facts::dynamic_broadcast, boolean},
      {facts::subgroup_size_control, boolean},
      {facts::compute_full_subgroups, boolean},
      {facts::sizable_stages, stages},
      {facts::max_workgroup_subgroups, limit},
      {facts::max_workgroup_memory, limit},
      {facts::max_workgroup_invocations, limit},
  };
  for (const auto& axes : {facts::max_workgroup_size, facts::max_workgroup_count}) {
    for (const Fact& axis : axes) {
      all.push_back({axis, limit});
    }
  }

  const auto add = [&](const std::vector<Flag>& flags) {
    for (const Flag& flag : flags) {
      const auto is_it = [&](const ShaderFact& known) { return are_same(known.fact, flag.fact); };
      if (flag.mask == VK_TRUE && std::ranges::none_of(all, is_it)) {
        all.push_back({flag.fact, boolean});
      }
    }
  };
  for (const FeatureRow& row : feature_table()) {
    add(flags_of(row));
  }
  for (const Dependent& dependent : all_dependents()) {
    add(dependent.flags);
  }
  return all;
}

std::vector<std::string> shader_extensions() {
  std::vector<std::string> all = {VK_KHR_SHADER_SUBGROUP_EXTENDED_TYPES_EXTENSION_NAME,
                                  VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME};
  for (const FeatureRow& row : feature_table()) {
    std::ranges::transform(row.extensions, std::back_inserter(all), &Extension::name);
  }
  for (const Dependent& dependent : all_dependents()) {
    all.insert(all.end(), dependent.extensions.begin(), dependent.extensions.end());
  }
  std::ranges::sort(all);
  all.erase(std::ranges::unique(all).begin(), all.end());
  return all;
}

std::optional<Feature> feature_reported_by(const Flag& flag) {
  for (const FeatureRow& row : feature_table()) {
    if (std::ranges::any_of(flags_of(row), [&](const Flag& own) {
          return are_same(flag.fact, own.fact) && (own.mask & flag.mask) != 0;
        })) {
      return row.feature;
    }
  }
  return std::nullopt;
}

}  // namespace downshift::plan
