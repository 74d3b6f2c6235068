#include "plan/features/workgroup_memory.h"

#include "plan/features/dependents.h"

namespace downshift::plan {
namespace {

// What Vulkan asks of every device.
constexpr uint32_t least_workgroup_memory = 16384;

Emulation spill_to_layer_memory(Feature /*feature*/, const Situation& situation) {
  if (!situation.driver.has(DOWNSHIFT_FLAG(Vulkan12Features, bufferDeviceAddress))) {
    return Impossible{"emulation needs bufferDeviceAddress"};
  }
  return Possible{.terms = "moves what exceeds " +
                           std::to_string(situation.target.max_workgroup_memory) +
                           " bytes to a buffer"};
}

std::vector<Dependent> what_cannot_be_spilled() {
  constexpr std::string_view reason = "their workgroup variables cannot move to a buffer";
  return {
      cooperative_matrices(reason),
      {.name = "untyped pointers",
       .extensions = {"VK_KHR_shader_untyped_pointers"},
       .reason = reason},
      {.name = "long and cooperative vectors",
       .extensions = {"VK_EXT_shader_long_vector", "VK_NV_cooperative_vector"},
       .reason = reason},
      {.name = "atomics on shared halves and doubles",
       .flags = {DOWNSHIFT_FLAG(ShaderAtomicFloatFeaturesEXT, shaderSharedFloat64Atomics),
                 DOWNSHIFT_FLAG(ShaderAtomicFloatFeaturesEXT, shaderSharedFloat64AtomicAdd),
                 DOWNSHIFT_FLAG(ShaderAtomicFloat2FeaturesEXT, shaderSharedFloat64AtomicMinMax),
                 DOWNSHIFT_FLAG(ShaderAtomicFloat2FeaturesEXT, shaderSharedFloat16Atomics),
                 DOWNSHIFT_FLAG(ShaderAtomicFloat2FeaturesEXT, shaderSharedFloat16AtomicAdd),
                 DOWNSHIFT_FLAG(ShaderAtomicFloat2FeaturesEXT, shaderSharedFloat16AtomicMinMax)},
       .extensions = {VK_NV_SHADER_ATOMIC_FLOAT16_VECTOR_EXTENSION_NAME},
       .reason = reason}};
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
           .emulation = spill_to_layer_memory,
           .conflicts = what_cannot_be_spilled()}};
}

}  // namespace downshift::plan
