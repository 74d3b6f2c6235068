#include "plan/features/dependents.h"
#include "plan/features/feature_table.h"

namespace downshift::plan {
namespace {

#define DOWNSHIFT_FLOAT_CONTROL(member) DOWNSHIFT_FLAG(Vulkan12Properties, member)

constexpr FeatureSet extended_subgroup_types = {Feature::int8, Feature::int16, Feature::int64,
                                                Feature::float16};

// Subgroup operations on an emulated type are done on 32-bit ones. One flag speaks for four types,
// so it can only be raised if none of them is left to the driver.
Emulation emulate_arithmetic(Feature /*feature*/, const Situation& situation) {
  if (situation.driver.api_version() < VK_API_VERSION_1_1 ||
      situation.target.features.contains_any(extended_subgroup_types)) {
    return Possible{};
  }
  return Possible{.raised = {{facts::subgroup_extended_types}},
                  .added = {{VK_KHR_SHADER_SUBGROUP_EXTENDED_TYPES_EXTENSION_NAME, 1}}};
}

// Halves are computed as floats, so they keep signed zeros, infinities and NaN if floats can.
Emulation emulate_halves(Feature feature, const Situation& situation) {
  Emulation emulation = emulate_arithmetic(feature, situation);
  if (!situation.driver.has(DOWNSHIFT_FLOAT_CONTROL(shaderSignedZeroInfNanPreserveFloat32))) {
    std::get<Possible>(emulation).cleared.push_back(
        DOWNSHIFT_FLOAT_CONTROL(shaderSignedZeroInfNanPreserveFloat16));
  }
  return emulation;
}

Emulation emulate_storage(Feature /*feature*/, const Situation& situation) {
  if (situation.driver.api_version() < VK_API_VERSION_1_1 &&
      !situation.driver.has_extension(VK_KHR_STORAGE_BUFFER_STORAGE_CLASS_EXTENSION_NAME)) {
    return Impossible{"its extension needs Vulkan 1.1 or VK_KHR_storage_buffer_storage_class"};
  }
  // An emulated access touches a whole word, so robustness2 can promise no finer bounds than that.
  constexpr uint32_t word = 4;
  Possible emulation;
  for (const Fact& granule :
       {DOWNSHIFT_FACT(Robustness2PropertiesEXT, robustStorageBufferAccessSizeAlignment),
        DOWNSHIFT_FACT(Robustness2PropertiesEXT, robustUniformBufferAccessSizeAlignment)}) {
    if (situation.driver.get(granule) % word != 0) {
      emulation.cleared.push_back({granule, word - 1});
      emulation.raised.push_back({granule, word});
    }
  }
  return emulation;
}

constexpr std::string_view needs_own_type = "only the driver's own type can have that";
constexpr std::string_view not_rewritten = "the instructions for that are not rewritten";

Dependent cooperative_types() {
  Dependent both = cooperative_matrices("their elements must be the driver's own narrow types");
  both.name = "cooperative matrices and vectors";
  both.extensions.emplace_back(VK_NV_COOPERATIVE_VECTOR_EXTENSION_NAME);
  return both;
}

Dependent half_atomics() {
  return {.name = "half atomics",
          .flags = {DOWNSHIFT_FLAG(ShaderAtomicFloat2FeaturesEXT, shaderBufferFloat16Atomics),
                    DOWNSHIFT_FLAG(ShaderAtomicFloat2FeaturesEXT, shaderBufferFloat16AtomicAdd),
                    DOWNSHIFT_FLAG(ShaderAtomicFloat2FeaturesEXT, shaderBufferFloat16AtomicMinMax),
                    DOWNSHIFT_FLAG(ShaderAtomicFloat2FeaturesEXT, shaderSharedFloat16Atomics),
                    DOWNSHIFT_FLAG(ShaderAtomicFloat2FeaturesEXT, shaderSharedFloat16AtomicAdd),
                    DOWNSHIFT_FLAG(ShaderAtomicFloat2FeaturesEXT, shaderSharedFloat16AtomicMinMax)},
          .extensions = {VK_NV_SHADER_ATOMIC_FLOAT16_VECTOR_EXTENSION_NAME},
          .reason = needs_own_type};
}

Dependent small_floats(std::string_view name, std::string_view extension) {
  return {.name = name,
          .extensions = {extension},
          .reason = "only the driver's own narrow storage can hold them"};
}

Dependent workgroup_layout(std::string_view name, const Flag& flag) {
  return {.name = name, .flags = {flag}, .reason = needs_own_type};
}

Dependent workgroup_layout16() {
  return workgroup_layout("16-bit types in workgroup blocks",
                          DOWNSHIFT_FLAG(WorkgroupMemoryExplicitLayoutFeaturesKHR,
                                         workgroupMemoryExplicitLayout16BitAccess));
}

// What takes numbers of any type, and would so be handed the emulated ones.
std::vector<Dependent> with_generic_dependents(std::vector<Dependent> own) {
  own.push_back({.name = "untyped pointers",
                 .flags = {Flag{fact_named("shaderUntypedPointers")}},
                 .extensions = {"VK_KHR_shader_untyped_pointers"},
                 .reason = "they do not tell which memory holds an emulated type"});
  own.push_back({.name = "raw access chains",
                 .flags = {DOWNSHIFT_FLAG(RawAccessChainsFeaturesNV, shaderRawAccessChains)},
                 .extensions = {VK_NV_RAW_ACCESS_CHAINS_EXTENSION_NAME},
                 .reason = "they do not tell which memory holds an emulated type"});
  own.push_back({.name = "tensors, graphs and constant data",
                 .extensions = {"VK_ARM_tensors", "VK_ARM_data_graph", "VK_KHR_shader_abort",
                                "VK_KHR_shader_constant_data"},
                 .reason = not_rewritten});
  own.push_back({.name = "vendors' instructions for all number types",
                 .extensions = {VK_AMD_SHADER_BALLOT_EXTENSION_NAME,
                                VK_AMD_SHADER_TRINARY_MINMAX_EXTENSION_NAME,
                                VK_INTEL_SHADER_INTEGER_FUNCTIONS_2_EXTENSION_NAME,
                                VK_NV_SHADER_SUBGROUP_PARTITIONED_EXTENSION_NAME,
                                "VK_EXT_shader_subgroup_partitioned", "VK_EXT_shader_long_vector"},
                 .reason = not_rewritten});
  return own;
}

FeatureRow int8_row() {
  return {.feature = Feature::int8,
          .flags = {DOWNSHIFT_FLAG(Vulkan12Features, shaderInt8)},
          .extensions = {{VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME, 1}},
          .emulation = emulate_arithmetic,
          .dependents = with_generic_dependents(
              {cooperative_types(),
               workgroup_layout("8-bit types in workgroup blocks",
                                DOWNSHIFT_FLAG(WorkgroupMemoryExplicitLayoutFeaturesKHR,
                                               workgroupMemoryExplicitLayout8BitAccess))})};
}

FeatureRow int16_row() {
  return {.feature = Feature::int16,
          .flags = {DOWNSHIFT_FLAG(Features2, features.shaderInt16)},
          .emulation = emulate_arithmetic,
          .dependents =
              with_generic_dependents({workgroup_layout16(),
                                       {.name = "AMD's 16-bit integers",
                                        .extensions = {VK_AMD_GPU_SHADER_INT16_EXTENSION_NAME},
                                        .reason = not_rewritten}})};
}

FeatureRow int64_row() {
  return {
      .feature = Feature::int64,
      .flags = {DOWNSHIFT_FLAG(Features2, features.shaderInt64)},
      .emulation = emulate_arithmetic,
      .dependents = with_generic_dependents(
          {{.name = "64-bit integer atomics",
            .flags = {DOWNSHIFT_FLAG(Vulkan12Features, shaderBufferInt64Atomics),
                      DOWNSHIFT_FLAG(Vulkan12Features, shaderSharedInt64Atomics)},
            .extensions = {VK_KHR_SHADER_ATOMIC_INT64_EXTENSION_NAME},
            .reason = "two words cannot be changed in one step"},
           {.name = "64-bit images",
            .flags = {DOWNSHIFT_FLAG(ShaderImageAtomicInt64FeaturesEXT, shaderImageInt64Atomics),
                      DOWNSHIFT_FLAG(ShaderImageAtomicInt64FeaturesEXT, sparseImageInt64Atomics)},
            .extensions = {VK_EXT_SHADER_IMAGE_ATOMIC_INT64_EXTENSION_NAME},
            .reason = "their texels must be the driver's own type"},
           {.name = "AMD's 64-bit clock",
            .extensions = {VK_AMD_GCN_SHADER_EXTENSION_NAME},
            .reason = not_rewritten},
           {.name = "64-bit indexing",
            .extensions = {"VK_EXT_shader_64bit_indexing"},
            .reason = "emulated indices are cut to 32 bits"}})};
}

FeatureRow float16_row() {
  return {.feature = Feature::float16,
          .flags = {DOWNSHIFT_FLAG(Vulkan12Features, shaderFloat16)},
          .extensions = {{VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME, 1}},
          .emulation = emulate_halves,
          .dependents = with_generic_dependents(
              {cooperative_types(),
               workgroup_layout16(),
               {.name = "dot products of mixed floats",
                .extensions = {"VK_VALVE_shader_mixed_float_dot_product"},
                .reason = not_rewritten},
               half_atomics(),
               {.name = "float controls for half",
                .flags = {DOWNSHIFT_FLOAT_CONTROL(shaderDenormPreserveFloat16),
                          DOWNSHIFT_FLOAT_CONTROL(shaderDenormFlushToZeroFloat16),
                          DOWNSHIFT_FLOAT_CONTROL(shaderRoundingModeRTEFloat16),
                          DOWNSHIFT_FLOAT_CONTROL(shaderRoundingModeRTZFloat16),
                          Flag{fact_named("shaderFmaFloat16")}},
                .reason = "emulation has only one mode"},
               {.name = "AMD's half floats",
                .extensions = {VK_AMD_GPU_SHADER_HALF_FLOAT_EXTENSION_NAME},
                .reason = not_rewritten}})};
}

FeatureRow float64_row() {
  return {
      .feature = Feature::float64,
      .flags = {DOWNSHIFT_FLAG(Features2, features.shaderFloat64)},
      .dependents = with_generic_dependents(
          {{.name = "double atomics",
            .flags =
                {DOWNSHIFT_FLAG(ShaderAtomicFloatFeaturesEXT, shaderBufferFloat64Atomics),
                 DOWNSHIFT_FLAG(ShaderAtomicFloatFeaturesEXT, shaderBufferFloat64AtomicAdd),
                 DOWNSHIFT_FLAG(ShaderAtomicFloatFeaturesEXT, shaderSharedFloat64Atomics),
                 DOWNSHIFT_FLAG(ShaderAtomicFloatFeaturesEXT, shaderSharedFloat64AtomicAdd),
                 DOWNSHIFT_FLAG(ShaderAtomicFloat2FeaturesEXT, shaderBufferFloat64AtomicMinMax),
                 DOWNSHIFT_FLAG(ShaderAtomicFloat2FeaturesEXT, shaderSharedFloat64AtomicMinMax)},
            .reason = "two words cannot be changed in one step"},
           {.name = "float controls for double",
            .flags = {DOWNSHIFT_FLOAT_CONTROL(shaderSignedZeroInfNanPreserveFloat64),
                      DOWNSHIFT_FLOAT_CONTROL(shaderDenormPreserveFloat64),
                      DOWNSHIFT_FLOAT_CONTROL(shaderDenormFlushToZeroFloat64),
                      DOWNSHIFT_FLOAT_CONTROL(shaderRoundingModeRTEFloat64),
                      DOWNSHIFT_FLOAT_CONTROL(shaderRoundingModeRTZFloat64),
                      Flag{fact_named("shaderFmaFloat64")}},
            .reason = "emulation has only one mode"}})};
}

FeatureRow storage8_row() {
  return {.feature = Feature::storage8,
          .flags = {{facts::storage_buffer_8bit}},
          .optional_flags = {DOWNSHIFT_FLAG(Vulkan12Features, uniformAndStorageBuffer8BitAccess),
                             DOWNSHIFT_FLAG(Vulkan12Features, storagePushConstant8)},
          .extensions = {{VK_KHR_8BIT_STORAGE_EXTENSION_NAME, 1}},
          .emulation = emulate_storage,
          .dependents = with_generic_dependents(
              {cooperative_types(), small_floats("8-bit floats", "VK_EXT_shader_float8")})};
}

FeatureRow storage16_row() {
  return {
      .feature = Feature::storage16,
      .flags = {{facts::storage_buffer_16bit}},
      .optional_flags = {DOWNSHIFT_FLAG(Vulkan11Features, uniformAndStorageBuffer16BitAccess),
                         DOWNSHIFT_FLAG(Vulkan11Features, storagePushConstant16),
                         DOWNSHIFT_FLAG(Vulkan11Features, storageInputOutput16)},
      .extensions = {{VK_KHR_16BIT_STORAGE_EXTENSION_NAME, 1}},
      .emulation = emulate_storage,
      .dependents = with_generic_dependents({cooperative_types(), half_atomics(),
                                             small_floats("bfloat16", "VK_KHR_shader_bfloat16")})};
}

}  // namespace

std::vector<FeatureRow> type_rows() {
  return {int8_row(),    int16_row(),    int64_row(),    float16_row(),
          float64_row(), storage8_row(), storage16_row()};
}

}  // namespace downshift::plan
