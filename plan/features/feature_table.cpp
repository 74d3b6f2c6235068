#include "plan/features/feature_table.h"

#include <algorithm>
#include <array>
#include <iterator>

#include "plan/features/subgroup_size.h"
#include "plan/profile/shader_facts.h"
#include "plan/target.h"

namespace downshift::plan {
namespace {

constexpr std::array families = {
    &subgroup_rows,         &type_rows,           &workgroup_rows,
    &workgroup_memory_rows, &draw_parameter_rows, &instruction_rows,
};

}  // namespace

std::vector<Flag> flags_of(const FeatureRow& row) {
  std::vector<Flag> flags = row.flags;
  flags.insert(flags.end(), row.secondary_flags.begin(), row.secondary_flags.end());
  flags.insert(flags.end(), row.optional_flags.begin(), row.optional_flags.end());
  flags.insert(flags.end(), row.unemulated_flags.begin(), row.unemulated_flags.end());
  return flags;
}

std::vector<FeatureRow> feature_table() {
  std::vector<FeatureRow> table;
  for (const auto rows_of_family : families) {
    std::ranges::move(rows_of_family(), std::back_inserter(table));
  }
  std::ranges::sort(table, {}, &FeatureRow::feature);
  return table;
}

std::vector<Fact> facts_of_interest() {
  std::vector<Fact> all = target_facts();
  all.insert(all.end(), facts::all.begin(), facts::all.end());
  const auto add = [&](const std::vector<Flag>& flags) {
    std::ranges::transform(flags, std::back_inserter(all), &Flag::fact);
  };
  for (const FeatureRow& row : feature_table()) {
    add(flags_of(row));
    for (const auto* dependents : {&row.dependents, &row.conflicts}) {
      for (const Dependent& dependent : *dependents) {
        add(dependent.flags);
      }
    }
  }
  for (const Dependent& dependent : all_size_dependents()) {
    add(dependent.flags);
  }
  std::ranges::transform(shader_facts(), std::back_inserter(all), &ShaderFact::fact);
  return all;
}

}  // namespace downshift::plan
