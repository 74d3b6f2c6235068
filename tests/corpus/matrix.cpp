#include "tests/corpus/matrix.h"

#include "plan/plan.h"
#include "plan/profile/profile.h"
#include "plan/settings/sources.h"
#include "tests/support/features.h"

namespace downshift::test::corpus {

std::vector<Row> matrix() {
  const std::string types = to_list(type_features);
  const std::string subgroups =
      "subgroup_vote,subgroup_arithmetic,subgroup_shuffle_relative,subgroup_clustered,"
      "subgroup_quad,subgroup_rotate";
  const std::string every_feature = to_list(all_features);
  OptInSet every_pass;
  for (const OptInPass& row : opt_in_passes) {
    every_pass.insert(row.pass);
  }
  for (const auto& [one, opposite] : opposed_passes) {
    every_pass.erase(opposite);
  }
  return {
      {"integers", {{"force_lower", "int8,int16,int64"}}},
      {"floats", {{"force_lower", "float16,float64"}}},
      {"storage", {{"force_lower", "storage8,storage16"}}},
      {"types", {{"force_lower", types}}},
      {"shuffles", {{"force_lower", subgroups}}},
      {"features", {{"force_lower", every_feature}}},
      {"spill",
       {{"force_lower", "workgroup_memory,float_atomics,formatless_reads,expect_assume"}},
       "",
       true},
      {"size-1", {{"subgroup_size", "1"}}},
      {"size-8", {{"subgroup_size", "8"}}},
      {"size-128", {{"subgroup_size", "128"}}},
      {"passes", {{"passes", to_list(every_pass)}}},
      {"poison", {{"checks", "poison"}}},
      {"quirks", {{"quirks", "all"}}},
      {"quirks-mixed", {{"quirks", "all"}, {"force_lower", types}, {"subgroup_size", "64"}}},
      {"swiftshader", {{"subgroup_size", "32"}}, "swiftshader"},
      {"raspberry-pi", {}, "raspberry-pi-4"},
      {"mixed", {{"force_lower", types + "," + subgroups}, {"subgroup_size", "64"}}},
  };
}

passes::Options options_of(const Row& row) {
  plan::Source source;
  for (const auto& [name, value] : row.settings) {
    source.assignments.push_back({name, value, "the row " + row.name});
  }
  const plan::Settings settings = plan::resolve(std::array{source}).settings;
  if (row.device.empty()) {
    passes::Options options = plan::make_plan(plan::complete_device(), settings).lowering;
    if (row.spills_everything) {
      options.target.max_workgroup_memory = 8;
    }
    return options;
  }
  const plan::Profile device = plan::load_profile(row.device, "");
  return plan::make_plan(plan::device_to_lower_for(device), settings).lowering;
}

}  // namespace downshift::test::corpus
