#include "plan/features/feature_table.h"

#include <algorithm>
#include <array>
#include <iterator>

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

}  // namespace downshift::plan
