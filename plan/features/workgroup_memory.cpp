#include "plan/features/workgroup_memory.h"

namespace downshift::plan {
namespace {

// What Vulkan asks of every device.
constexpr uint32_t least_workgroup_memory = 16384;

Emulation spill_to_layer_memory(Feature /*feature*/, const Situation& situation) {
  if (!situation.driver.has(DOWNSHIFT_PROMOTED_FLAG(BufferDeviceAddressFeatures, Vulkan12Features,
                                                    bufferDeviceAddress))) {
    return Impossible{"emulation needs bufferDeviceAddress"};
  }
  return Possible{.terms = "moves what exceeds " +
                           std::to_string(situation.target.max_workgroup_memory) +
                           " bytes to a buffer"};
}

}  // namespace

std::optional<uint32_t> chosen_workgroup_memory(const DeviceDescription& driver,
                                                const Settings& settings) {
  if (!settings.workgroup_memory && settings.force_lower.contains(Feature::workgroup_memory)) {
    return driver.get(facts::max_workgroup_memory);
  }
  return settings.workgroup_memory;
}

bool exceeds_workgroup_memory(const DeviceDescription& driver, const DeviceDescription& native,
                              const Settings& settings) {
  return chosen_workgroup_memory(driver, settings) > native.get(facts::max_workgroup_memory);
}

std::vector<FeatureRow> workgroup_memory_rows() {
  return {{.feature = Feature::workgroup_memory,
           .floors = {{facts::max_workgroup_memory, 0, least_workgroup_memory}},
           .emulation = spill_to_layer_memory}};
}

}  // namespace downshift::plan
