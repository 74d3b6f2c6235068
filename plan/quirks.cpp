#include "plan/quirks.h"

#include <algorithm>
#include <array>

#include "passes/quirks/table.h"
#include "plan/profile/profile.h"

namespace downshift::plan {
namespace {

struct SourcedQuirk {
  VkDriverId driver;
  Quirk quirk;
  std::string_view source;
};

// A row needs a public source that shows this driver using the freedom. Paths are those of
// Mesa 25.0.7. Mesa keeps tests for NaN, so none of its drivers has `fast_math`.
constexpr auto sourced_quirks = std::to_array<SourcedQuirk>({
    {VK_DRIVER_ID_ARM_PROPRIETARY, Quirk::mediump,
     "Mali computes mediump in 16 bits (Arm's best practices guide 101897, \"Minimize "
     "precision\")"},
    {VK_DRIVER_ID_ARM_PROPRIETARY, Quirk::loose_functions,
     "tanh is NaN beyond 88 on Mali (github.com/pytorch/executorch/issues/22323)"},
    {VK_DRIVER_ID_QUALCOMM_PROPRIETARY, Quirk::mediump,
     "mediump loses precision on Adreno (github.com/ptitSeb/gl4es/pull/509)"},
    {VK_DRIVER_ID_IMAGINATION_PROPRIETARY, Quirk::mediump,
     "PowerVR holds mediump in 16 bits (Imagination's architecture guide, \"Do Prefer Lower Data "
     "Precision\")"},
    {VK_DRIVER_ID_MOLTENVK, Quirk::fast_math,
     "MoltenVK turns on Metal's fast math (its MVK_CONFIG_FAST_MATH_ENABLED)"},
    {VK_DRIVER_ID_MOLTENVK, Quirk::loose_functions,
     "Metal computes tanh through exp (github.com/apache/tvm/pull/16438)"},
    {VK_DRIVER_ID_AMD_PROPRIETARY, Quirk::loose_functions,
     "a GELU shader gives NaN on AMD's driver (github.com/ggml-org/llama.cpp/issues/5243)"},
    {VK_DRIVER_ID_MESA_V3DV, Quirk::loose_functions,
     "V3DV lowers division, pow and sqrt (Mesa, src/broadcom/vulkan/v3dv_pipeline.c)"},
    {VK_DRIVER_ID_MESA_PANVK, Quirk::loose_functions,
     "PanVK lowers division and pow (Mesa, src/panfrost/compiler/bifrost_compile.c and .h)"},
    {VK_DRIVER_ID_MESA_TURNIP, Quirk::mediump,
     "Turnip sets mediump_16bit_alu (Mesa, src/freedreno/vulkan/tu_shader.cc)"},
    {VK_DRIVER_ID_MESA_TURNIP, Quirk::round_toward_zero,
     "Turnip's conversions truncate by default (Mesa, src/freedreno/ir3/ir3_compiler_nir.c)"},
    {VK_DRIVER_ID_MESA_TURNIP, Quirk::loose_functions,
     "Turnip lowers division and pow (Mesa, src/freedreno/ir3/ir3_compiler.c)"},
    {VK_DRIVER_ID_MESA_RADV, Quirk::flush_denormals,
     "RADV flushes floats unless asked (Mesa, src/amd/compiler/aco_instruction_selection.cpp)"},
    {VK_DRIVER_ID_MESA_RADV, Quirk::round_toward_zero,
     "RADV packs halves with v_cvt_pkrtz (Mesa, src/amd/compiler/aco_instruction_selection.cpp)"},
    {VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA, Quirk::loose_functions,
     "ANV lowers division, and pow from Gen12 on (Mesa, src/intel/compiler/brw_compiler.c)"},
    {VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA, Quirk::tiled_lanes,
     "ANV tiles shaders that use images (Mesa, src/intel/compiler/brw_nir_lower_cs_intrinsics.c)"},
    {VK_DRIVER_ID_INTEL_OPEN_SOURCE_MESA, Quirk::partial_subgroups,
     "ANV reports 32 lanes and may run 8 (github.com/google/uVkCompute/issues/43)"},
});

// Mesa always gives its id, so a device without one has its vendor's driver.
uint32_t driver_of(const DeviceDescription& device) {
  if (const uint32_t driver = device.get(facts::driver_id); driver != 0) {
    return driver;
  }
  switch (device.get(facts::vendor_id)) {
    case 0x1010:
      return VK_DRIVER_ID_IMAGINATION_PROPRIETARY;
    case 0x13B5:
      return VK_DRIVER_ID_ARM_PROPRIETARY;
    case 0x5143:
      return VK_DRIVER_ID_QUALCOMM_PROPRIETARY;
    default:
      return 0;
  }
}

bool denies(const DeviceDescription& device, const Fact& fact) {
  return device.reports(fact) && device.get(fact) == VK_FALSE;
}

// A driver that offers neither mode, as MoltenVK, may well keep subnormal halves.
bool flushes_halves(const DeviceDescription& device) {
  return device.has(DOWNSHIFT_FLAG(Vulkan12Properties, shaderDenormFlushToZeroFloat16)) &&
         !device.has(DOWNSHIFT_FLAG(Vulkan12Properties, shaderDenormPreserveFloat16));
}

std::optional<std::string> reason_to_flush(const DeviceDescription& device) {
  if (flushes_halves(device)) {
    return "it can only flush subnormal halves (its shaderDenormPreserveFloat16 is false)";
  }
  if (denies(device, DOWNSHIFT_FACT(Vulkan12Properties, shaderDenormPreserveFloat32))) {
    return "it cannot keep subnormal floats (its shaderDenormPreserveFloat32 is false)";
  }
  return std::nullopt;
}

// Such a device makes a loop over the descriptors only where NonUniform asks for one.
std::optional<std::string> reason_to_scalarize(const DeviceDescription& device) {
  for (const std::string kind :
       {"SampledImage", "StorageBuffer", "StorageImage", "UniformBuffer"}) {
    const std::string feature = "shader" + kind + "ArrayNonUniformIndexing";
    if (device.has({fact_named(feature)}) && denies(device, fact_named(feature + "Native"))) {
      return "it takes one descriptor at a time (its " + feature + "Native is false)";
    }
  }
  return std::nullopt;
}

std::optional<std::string> reason_for(Quirk quirk, const DeviceDescription& device) {
  const auto* row = std::ranges::find_if(sourced_quirks, [&](const SourcedQuirk& sourced) {
    return sourced.quirk == quirk && static_cast<uint32_t>(sourced.driver) == driver_of(device);
  });
  if (row != sourced_quirks.end()) {
    return std::string(row->source);
  }
  if (quirk == Quirk::flush_denormals) {
    return reason_to_flush(device);
  }
  return quirk == Quirk::scalar_descriptors ? reason_to_scalarize(device) : std::nullopt;
}

// The `precision` check reports the subnormals that matter, which it cannot once they are zero.
bool hides_findings(Quirk quirk, const Settings& settings) {
  return quirk == Quirk::flush_denormals && settings.checks.contains(Check::precision);
}

}  // namespace

ChosenQuirks choose_quirks(const Settings& settings) {
  // A profile that is a requirement says what a device has at least, and nothing of its habits.
  const bool takes_devices =
      !settings.quirks && settings.imitates_whole_device() && settings.loaded_profile->is_dump;
  ChosenQuirks chosen{.options = {.mediump_sites = settings.mediump_sites}};
  for (const passes::quirks::Row& row : passes::quirks::table()) {
    std::optional<std::string> reason;
    if (takes_devices && !hides_findings(row.quirk, settings)) {
      reason = reason_for(row.quirk, settings.loaded_profile->device);
    } else if (settings.quirks && settings.quirks->contains(row.quirk)) {
      reason = "it was asked for";
    }
    if (reason) {
      chosen.options.enabled.insert(row.quirk);
      chosen.reasons.push_back({row.quirk, *reason});
    }
  }
  chosen.options.keeps_subnormal_halves =
      takes_devices && !flushes_halves(settings.loaded_profile->device);
  return chosen;
}

}  // namespace downshift::plan
