#include "plan/device/device_features.h"
#include "plan/device/fact_value.h"
#include "plan/plan.h"

namespace downshift::plan {

// A limit that is not stated is no limit.
DeviceDescription complete_device() {
  DeviceDescription device("a device with every feature", VK_API_VERSION_1_4);
  for (const std::string_view name : device_extensions()) {
    device.add_extension({std::string(name)});
  }
  device.remove_extension(VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME);
  for (const Fact& fact : all_facts()) {
    if (is_ability(fact) && device.reports(fact)) {
      device.raise({fact});
    }
  }

  const passes::Target defaults;
  device.set(facts::subgroup_size, defaults.subgroup_size);
  device.set(facts::subgroup_stages, VK_SHADER_STAGE_ALL);
  device.set(facts::subgroup_operations,
             VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_PARTITIONED_BIT_NV);
  device.set(facts::max_workgroup_invocations, defaults.max_workgroup_invocations);
  device.set(facts::max_workgroup_memory, defaults.max_workgroup_memory);
  device.set(facts::max_vertex_attributes, defaults.max_vertex_attributes);
  device.set(facts::max_vertex_bindings, defaults.max_vertex_attributes);
  for (const FeatureRow& row : feature_table()) {
    add_feature(device, row);
  }
  return device;
}

}  // namespace downshift::plan
