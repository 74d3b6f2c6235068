#include "plan/target.h"

#include <algorithm>

#include "passes/needs.h"
#include "passes/subgroup/routes.h"
#include "plan/device/stages.h"
#include "plan/features/float_atomics.h"
#include "plan/profile/shader_facts.h"

namespace downshift::plan {
namespace {

struct Indexing {
  spv::Capability capability;
  Fact feature;
};

#define DOWNSHIFT_INDEXING(Kind)                            \
  (Indexing{spv::Capability::Kind##ArrayNonUniformIndexing, \
            DOWNSHIFT_FLAG(Vulkan12Features, shader##Kind##ArrayNonUniformIndexing).fact})

constexpr std::array non_uniform_indexing = {
    DOWNSHIFT_INDEXING(UniformBuffer),      DOWNSHIFT_INDEXING(StorageBuffer),
    DOWNSHIFT_INDEXING(SampledImage),       DOWNSHIFT_INDEXING(StorageImage),
    DOWNSHIFT_INDEXING(UniformTexelBuffer), DOWNSHIFT_INDEXING(StorageTexelBuffer),
    DOWNSHIFT_INDEXING(InputAttachment),
};

constexpr Flag device_addresses = DOWNSHIFT_FLAG(Vulkan12Features, bufferDeviceAddress);
constexpr Flag vertex_stores = DOWNSHIFT_FLAG(Features2, features.vertexPipelineStoresAndAtomics);
constexpr Flag fragment_stores = DOWNSHIFT_FLAG(Features2, features.fragmentStoresAndAtomics);

#define DOWNSHIFT_HALF_CONTROL(member) DOWNSHIFT_FLAG(Vulkan12Properties, member).fact

constexpr std::array exact_half_controls = {
    DOWNSHIFT_HALF_CONTROL(shaderRoundingModeRTEFloat16),
    DOWNSHIFT_HALF_CONTROL(shaderDenormPreserveFloat16),
    DOWNSHIFT_HALF_CONTROL(shaderSignedZeroInfNanPreserveFloat16)};
constexpr std::array control_independence = {DOWNSHIFT_HALF_CONTROL(roundingModeIndependence),
                                             DOWNSHIFT_HALF_CONTROL(denormBehaviorIndependence)};

constexpr uint32_t broadcom = 0x14E4;
constexpr uint32_t google = 0x1AE0;

bool is_lavapipe(const DeviceDescription& driver) {
  return driver.get(facts::driver_id) == VK_DRIVER_ID_MESA_LLVMPIPE;
}

// Both kinds take a subgroup's control barrier for the workgroup's, so they must be spared it.
bool runs_in_lockstep(const DeviceDescription& native) {
  return native.get(facts::device_type) == VK_PHYSICAL_DEVICE_TYPE_CPU ||
         native.get(facts::vendor_id) == broadcom;
}

passes::HalfConversion half_conversion_of(const DeviceDescription& native) {
  using enum passes::HalfConversion;
  const auto any_is = [&](VkShaderFloatControlsIndependence independence) {
    return std::ranges::any_of(control_independence,
                               [&](const Fact& fact) { return native.get(fact) == independence; });
  };
  if (native.api_version() < VK_API_VERSION_1_2 || !native.has({facts::storage_buffer_16bit}) ||
      any_is(VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE) ||
      !std::ranges::all_of(exact_half_controls,
                           [&](const Fact& fact) { return native.has({fact}); })) {
    return inexact;
  }
  return any_is(VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY) ? exact_without_doubles : exact;
}

// What makes emulated reductions and halves cheap.
void add_fast_paths(const passes::Target& target, std::vector<Prerequisite>& prerequisites) {
  if (target.can_require_full_subgroups && !passes::subgroup::fills_subgroups_unasked(target) &&
      !target.features.contains_all({Feature::subgroup_arithmetic, Feature::subgroup_clustered})) {
    prerequisites.push_back({facts::compute_full_subgroups,
                             VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME, VK_API_VERSION_1_3});
  }
  if (target.half_conversion != passes::HalfConversion::inexact &&
      !target.features.contains(Feature::float16)) {
    prerequisites.push_back({facts::storage_buffer_16bit});
  }
}

constexpr Flag uniform_control_flow =
    DOWNSHIFT_FLAG(ShaderSubgroupUniformControlFlowFeaturesKHR, shaderSubgroupUniformControlFlow);
constexpr Flag maximal_reconvergence =
    DOWNSHIFT_FLAG(ShaderMaximalReconvergenceFeaturesKHR, shaderMaximalReconvergence);

// The weaker promise is all that coarsened code needs, and leaves the driver more freedom.
passes::Reconvergence reconvergence_of(const DeviceDescription& native) {
  using enum passes::Reconvergence;
  if (native.has(uniform_control_flow) &&
      native.has_extension(VK_KHR_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_EXTENSION_NAME)) {
    return subgroup_uniform;
  }
  return native.has(maximal_reconvergence) &&
                 native.has_extension(VK_KHR_SHADER_MAXIMAL_RECONVERGENCE_EXTENSION_NAME)
             ? maximal
             : none;
}

void add_reconvergence(const passes::Options& lowering, std::vector<Prerequisite>& prerequisites) {
  constexpr uint32_t never_core = UINT32_MAX;
  const passes::Target& target = lowering.target;
  const bool may_coarsen = lowering.subgroup_size > target.subgroup_sizes.min ||
                           lowering.subgroup_size > target.max_workgroup_size[2] ||
                           !target.features.contains(Feature::large_workgroups);
  if (may_coarsen && target.reconvergence == passes::Reconvergence::subgroup_uniform) {
    prerequisites.push_back({uniform_control_flow.fact,
                             VK_KHR_SHADER_SUBGROUP_UNIFORM_CONTROL_FLOW_EXTENSION_NAME,
                             never_core});
  } else if (may_coarsen && target.reconvergence == passes::Reconvergence::maximal) {
    prerequisites.push_back({maximal_reconvergence.fact,
                             VK_KHR_SHADER_MAXIMAL_RECONVERGENCE_EXTENSION_NAME, never_core});
  }
}

constexpr Flag buffer_atomics64 = DOWNSHIFT_FLAG(Vulkan12Features, shaderBufferInt64Atomics);
constexpr Flag shared_atomics64 = DOWNSHIFT_FLAG(Vulkan12Features, shaderSharedInt64Atomics);

void add_layer_memory(const DeviceDescription& native, const passes::Options& lowering,
                      std::vector<Prerequisite>& prerequisites) {
  const passes::Target& target = lowering.target;
  if (!passes::may_use_layer_memory(lowering) || !target.has_device_addresses) {
    return;
  }
  prerequisites.push_back(
      {device_addresses.fact, VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME, VK_API_VERSION_1_2});
  // Spilled workgroup memory takes its atomics along.
  if (native.has(buffer_atomics64)) {
    prerequisites.push_back({.feature = buffer_atomics64.fact, .only_with = shared_atomics64.fact});
  }
  if (passes::may_record_findings(lowering) && target.has_vertex_stores) {
    prerequisites.push_back({vertex_stores.fact});
  }
  if (passes::may_record_findings(lowering) && target.has_fragment_stores) {
    prerequisites.push_back({fragment_stores.fact});
  }
}

void describe_size_control(const DeviceDescription& native, passes::Target& target) {
  if (native.get(facts::min_subgroup_size) != 0) {
    target.subgroup_sizes = {std::min(target.subgroup_size, native.get(facts::min_subgroup_size)),
                             std::max(target.subgroup_size, native.get(facts::max_subgroup_size))};
  }
  if (!native.has({facts::subgroup_size_control})) {
    return;
  }
  target.max_sized_subgroups = native.get(facts::max_workgroup_subgroups);
  target.sizable_stages = models_of(native.get(facts::sizable_stages));
}

}  // namespace

bool is_swiftshader(const DeviceDescription& driver) {
  return driver.get(facts::vendor_id) == google &&
         driver.get(facts::device_type) == VK_PHYSICAL_DEVICE_TYPE_CPU;
}

// Lavapipe checks the bounds of atomics in conditional code even without robust access.
bool drops_partial_words(const DeviceDescription& driver, bool has_robust_access) {
  constexpr Fact storage_granule =
      DOWNSHIFT_FACT(Robustness2PropertiesEXT, robustStorageBufferAccessSizeAlignment);
  constexpr Fact uniform_granule =
      DOWNSHIFT_FACT(Robustness2PropertiesEXT, robustUniformBufferAccessSizeAlignment);
  return (has_robust_access || is_lavapipe(driver)) &&
         std::min(driver.get(storage_granule), driver.get(uniform_granule)) < sizeof(uint32_t);
}

passes::Target target_for(const DeviceDescription& native, FeatureSet features) {
  // A device without subgroups reports no size, and one without size control reports no range.
  const uint32_t size = std::max(native.get(facts::subgroup_size), 1u);
  passes::Target target{
      .features = features,
      .has_legacy_ballot = native.has_extension(VK_EXT_SHADER_SUBGROUP_BALLOT_EXTENSION_NAME),
      .has_legacy_vote = native.has_extension(VK_EXT_SHADER_SUBGROUP_VOTE_EXTENSION_NAME),
      .subgroup_size = size,
      .subgroup_sizes = {size, size},
      .max_workgroup_invocations = native.get(facts::max_workgroup_invocations),
      .max_workgroup_memory = native.get(facts::max_workgroup_memory),
      .lanes_run_in_lockstep = runs_in_lockstep(native),
      .can_require_full_subgroups = native.has({facts::compute_full_subgroups}),
      .reconvergence = reconvergence_of(native),
      .unrolls_without_hint = native.get(facts::vendor_id) != google,
      .half_conversion = half_conversion_of(native),
      .float_atomics = float_atomics_of(native),
      .decodes_declared_format = is_swiftshader(native),
      .takes_image_index_from_lane_zero = is_swiftshader(native),
      .has_linear_derivatives = native.has({facts::linear_derivatives}),
      .max_vertex_attributes = native.get(facts::max_vertex_attributes),
      .counts_empty_structs = is_swiftshader(native) || is_lavapipe(native),
      .has_device_addresses = native.has(device_addresses),
      .has_vertex_stores = native.has(vertex_stores),
      .has_fragment_stores = native.has(fragment_stores),
      .stages_without_subgroups = models_of(~native.get(facts::subgroup_stages)),
  };
  std::ranges::transform(facts::max_workgroup_size, target.max_workgroup_size.begin(),
                         [&](const Fact& fact) { return native.get(fact); });
  describe_size_control(native, target);
  for (const Indexing& indexing : non_uniform_indexing) {
    if (native.has({indexing.feature})) {
      target.non_uniform_indexing.push_back(indexing.capability);
    }
  }
  return target;
}

std::vector<Prerequisite> prerequisites_of(const DeviceDescription& native,
                                           const passes::Options& lowering) {
  const passes::Target& target = lowering.target;
  std::vector<Prerequisite> prerequisites;
  const bool resizes =
      lowering.subgroup_size || !target.features.contains(Feature::large_workgroups);
  if (resizes && !target.subgroup_sizes.is_fixed() && !target.sizable_stages.empty()) {
    prerequisites.push_back({facts::subgroup_size_control,
                             VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME, VK_API_VERSION_1_3});
  }
  // Where the real size may vary, coarsening gives each real lane a subgroup of its own.
  const bool may_vary =
      !target.subgroup_sizes.is_fixed() &&
      std::ranges::count(target.sizable_stages, spv::ExecutionModel::GLCompute) == 0;
  const bool splits_subgroups =
      (resizes && may_vary) || lowering.quirks.enabled.contains(Quirk::partial_subgroups) ||
      (lowering.subgroup_size && *lowering.subgroup_size < target.subgroup_sizes.max);
  for (const Indexing& indexing : non_uniform_indexing) {
    if (splits_subgroups && native.has({indexing.feature})) {
      prerequisites.push_back(
          {indexing.feature, VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME, VK_API_VERSION_1_2});
    }
  }
  // quad_local_ids turns quads derivative groups into linear ones, a feature of their own.
  if (lowering.opt_in.contains(OptIn::quad_local_ids) && target.has_linear_derivatives) {
    prerequisites.push_back(
        {.feature = facts::linear_derivatives, .only_with = facts::quad_derivatives});
  }
  add_reconvergence(lowering, prerequisites);
  add_fast_paths(target, prerequisites);
  add_layer_memory(native, lowering, prerequisites);
  return prerequisites;
}

}  // namespace downshift::plan
