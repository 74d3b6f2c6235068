#include "plan/profile/shader_facts.h"

#include <algorithm>

#include "plan/features/subgroup_size.h"

namespace downshift::plan {
namespace {

std::vector<FeatureRow> shader_rows() {
  std::vector<FeatureRow> rows = feature_table();
  std::erase_if(rows, [](const FeatureRow& row) { return !shader_features.contains(row.feature); });
  return rows;
}

// What a device has only together with one of these features, or only at its own subgroup size.
std::vector<Dependent> dependents_of(const std::vector<FeatureRow>& rows) {
  std::vector<Dependent> all = all_size_dependents();
  for (const FeatureRow& row : rows) {
    all.insert(all.end(), row.dependents.begin(), row.dependents.end());
  }
  return all;
}

}  // namespace

std::set<FactId> shader_facts() {
  std::set<FactId> all;
  for (const Fact& fact :
       {facts::subgroup_size, facts::min_subgroup_size, facts::max_subgroup_size,
        facts::subgroup_stages, facts::subgroup_operations, facts::subgroup_extended_types,
        DOWNSHIFT_FACT(Vulkan12Features, subgroupBroadcastDynamicId), facts::subgroup_size_control,
        facts::compute_full_subgroups, facts::sizable_stages, facts::max_workgroup_subgroups,
        facts::max_workgroup_memory, facts::max_workgroup_invocations, facts::max_workgroup_size[0],
        facts::max_workgroup_size[1], facts::max_workgroup_size[2],
        DOWNSHIFT_LIMIT(maxComputeWorkGroupCount[0]), DOWNSHIFT_LIMIT(maxComputeWorkGroupCount[1]),
        DOWNSHIFT_LIMIT(maxComputeWorkGroupCount[2])}) {
    all.insert(fact.id());
  }
  // The float controls of the two types that can be emulated.
  for (const Member* control :
       members_of(structure_type<VkPhysicalDeviceFloatControlsProperties>)) {
    if (control->path.ends_with("Float16") || control->path.ends_with("Float64")) {
      all.insert(control->fact);
    }
  }

  const auto add = [&](const std::vector<Flag>& flags) {
    for (const Flag& flag : flags) {
      all.insert(flag.fact.id());
    }
  };
  const std::vector<FeatureRow> rows = shader_rows();
  for (const FeatureRow& row : rows) {
    add(flags_of(row));
  }
  for (const Dependent& dependent : dependents_of(rows)) {
    add(dependent.flags);
  }
  all.erase(FactId::none);
  return all;
}

std::set<std::string, std::less<>> shader_extensions() {
  std::set<std::string, std::less<>> all = {VK_KHR_SHADER_SUBGROUP_EXTENDED_TYPES_EXTENSION_NAME,
                                            VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME};
  const std::vector<FeatureRow> rows = shader_rows();
  for (const FeatureRow& row : rows) {
    std::ranges::transform(row.extensions, std::inserter(all, all.end()), &Extension::name);
  }
  for (const Dependent& dependent : dependents_of(rows)) {
    for (const std::string_view name : dependent.extensions) {
      all.emplace(name);
    }
  }
  return all;
}

bool is_subgroup_size(const Fact& fact) {
  return fact == facts::subgroup_size || fact == facts::min_subgroup_size ||
         fact == facts::max_subgroup_size;
}

}  // namespace downshift::plan
