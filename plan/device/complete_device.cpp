#include "plan/device/device_features.h"
#include "plan/plan.h"
#include "plan/profile/shader_facts.h"

namespace downshift::plan {

DeviceDescription complete_device() {
  DeviceDescription device("a device with every feature", VK_API_VERSION_1_4);
  const passes::Target defaults;
  device.set(facts::subgroup_size, defaults.subgroup_size);
  device.set(facts::subgroup_stages, VK_SHADER_STAGE_ALL);
  device.set(facts::subgroup_operations, VK_SUBGROUP_FEATURE_BASIC_BIT);
  device.set(facts::max_workgroup_invocations, defaults.max_workgroup_invocations);
  device.set(facts::max_workgroup_memory, defaults.max_workgroup_memory);
  device.set(facts::max_vertex_attributes, defaults.max_vertex_attributes);
  for (const auto& [fact, kind] : shader_facts()) {
    if (kind == ShaderFact::Kind::boolean) {
      device.raise({fact});
    }
  }
  for (const FeatureRow& row : feature_table()) {
    add_feature(device, row);
  }
  return device;
}

}  // namespace downshift::plan
