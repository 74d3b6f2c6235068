#include <algorithm>
#include <iterator>

#include "passes/quirks/table.h"
#include "plan/device/fact_value.h"
#include "plan/device/stages.h"
#include "rewriter/report/records.h"

namespace downshift::rewriter {
namespace {

std::vector<std::string> not_imitated_by(const plan::Plan& plan) {
  if (plan.is_whole_device) {
    return {"memory heaps, types and requirements",
            "queue families",
            "surfaces",
            "instance extensions",
            "UUIDs",
            "descriptor sizes",
            "the timestamp period",
            "speed"};
  }
  if (!plan.profile.empty()) {
    return {"anything but subgroups, types, draw parameters and compute limits"};
  }
  return {};
}

std::vector<std::string> subgroup_stages_of(const plan::DeviceDescription& device) {
  std::vector<std::string> stages;
  std::ranges::transform(plan::models_of(device.get(plan::facts::subgroup_stages)),
                         std::back_inserter(stages), plan::stage_name);
  return stages;
}

}  // namespace

DeviceRecord record_of(const plan::Plan& plan) {
  const plan::DeviceDescription& presented = plan.presented;
  const passes::SizeRange sizes = plan.presented_subgroup_sizes();
  DeviceRecord record = {
      .name = presented.name(),
      .api_version = plan::describe_version(presented.api_version()),
      .profile = plan.profile,
      .subgroup_size = presented.get(plan::facts::subgroup_size),
      .min_subgroup_size = sizes.min,
      .max_subgroup_size = sizes.max,
      .driver_subgroup_size = plan.driver.get(plan::facts::subgroup_size),
      .subgroup_stages = subgroup_stages_of(presented),
      .max_workgroup_memory = presented.get(plan::facts::max_workgroup_memory),
      .not_imitated = not_imitated_by(plan),
  };
  for (const plan::FeatureStatus& status : plan.features) {
    record.features.push_back({std::string(name_of(status.feature)),
                               std::string(name_of(status.support)), status.reason});
  }
  for (const plan::Withheld& withheld : plan.withheld) {
    record.also_hidden.push_back({withheld.name, withheld.reason});
  }
  for (const plan::Unmatched& unmatched : plan.unmatched) {
    record.unmatched.push_back({unmatched.name, unmatched.reason});
  }
  for (const OptInPass& pass : opt_in_passes) {
    if (plan.lowering.opt_in.contains(pass.pass)) {
      record.passes.emplace_back(pass.name);
    }
  }
  for (const plan::QuirkStatus& status : plan.quirks) {
    record.quirks.push_back({std::string(name_of(status.quirk)), status.reason});
  }
  return record;
}

}  // namespace downshift::rewriter
