#include <nlohmann/json.hpp>

#include "cli/info.h"

namespace downshift::cli {
namespace {

using Json = nlohmann::ordered_json;

Json describe(const plan::Plan& plan) {
  Json features = Json::object();
  for (const plan::FeatureStatus& status : plan.features) {
    features[name_of(status.feature)] = {{"status", name_of(status.support)},
                                         {"reason", status.reason}};
  }
  Json also_hidden = Json::array();
  for (const plan::Withheld& withheld : plan.withheld) {
    also_hidden.push_back({{"name", withheld.name}, {"reason", withheld.reason}});
  }
  const plan::DeviceDescription& presented = plan.presented;
  const passes::SizeRange sizes = plan.presented_subgroup_sizes();
  return {{"name", presented.name()},
          {"api_version", api_version_of(presented)},
          {"subgroup_size", presented.get(plan::facts::subgroup_size)},
          {"min_subgroup_size", sizes.min},
          {"max_subgroup_size", sizes.max},
          {"subgroup_stages", subgroup_stages_of(presented)},
          {"max_workgroup_memory", presented.get(plan::facts::max_workgroup_memory)},
          {"features", features},
          {"also_hidden", also_hidden}};
}

}  // namespace

std::string as_json(std::span<const plan::Plan> plans) {
  Json devices = Json::array();
  for (const plan::Plan& plan : plans) {
    devices.push_back(describe(plan));
  }
  return Json{{"devices", devices}}.dump(2, ' ', false, Json::error_handler_t::replace);
}

}  // namespace downshift::cli
