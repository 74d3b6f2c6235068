#include <algorithm>
#include <iterator>

#include "passes/quirks/table.h"
#include "plan/device/stages.h"
#include "rewriter/report/records.h"

namespace downshift::rewriter {
namespace {

std::string api_version_of(const plan::DeviceDescription& device) {
  const uint32_t version = device.api_version();
  return std::to_string(VK_API_VERSION_MAJOR(version)) + "." +
         std::to_string(VK_API_VERSION_MINOR(version)) + "." +
         std::to_string(VK_API_VERSION_PATCH(version));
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
      .api_version = api_version_of(presented),
      .profile = plan.profile,
      .subgroup_size = presented.get(plan::facts::subgroup_size),
      .min_subgroup_size = sizes.min,
      .max_subgroup_size = sizes.max,
      .driver_subgroup_size = plan.driver.get(plan::facts::subgroup_size),
      .subgroup_stages = subgroup_stages_of(presented),
      .max_workgroup_memory = presented.get(plan::facts::max_workgroup_memory),
  };
  for (const plan::FeatureStatus& status : plan.features) {
    record.features.push_back({std::string(name_of(status.feature)),
                               std::string(name_of(status.support)), status.reason});
  }
  for (const plan::Withheld& withheld : plan.withheld) {
    record.also_hidden.push_back({std::string(withheld.name), withheld.reason});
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
