// Features that each stand for a few instructions.

#include "plan/features/feature_table.h"

namespace downshift::plan {
namespace {

#define DOWNSHIFT_FLOAT_ATOMIC(member) DOWNSHIFT_FLAG(ShaderAtomicFloatFeaturesEXT, member)
#define DOWNSHIFT_FLOAT_ATOMIC2(member) DOWNSHIFT_FLAG(ShaderAtomicFloat2FeaturesEXT, member)

// An exact float atomic on an image would need an integer view of it, which no descriptor holds.
FeatureRow float_atomics_row() {
  return {.feature = Feature::float_atomics,
          .flags = {DOWNSHIFT_FLOAT_ATOMIC(shaderBufferFloat32Atomics),
                    DOWNSHIFT_FLOAT_ATOMIC(shaderBufferFloat32AtomicAdd),
                    DOWNSHIFT_FLOAT_ATOMIC2(shaderBufferFloat32AtomicMinMax),
                    DOWNSHIFT_FLOAT_ATOMIC(shaderSharedFloat32Atomics),
                    DOWNSHIFT_FLOAT_ATOMIC(shaderSharedFloat32AtomicAdd),
                    DOWNSHIFT_FLOAT_ATOMIC2(shaderSharedFloat32AtomicMinMax)},
          .unemulated_flags = {DOWNSHIFT_FLOAT_ATOMIC(shaderImageFloat32Atomics),
                               DOWNSHIFT_FLOAT_ATOMIC(shaderImageFloat32AtomicAdd),
                               DOWNSHIFT_FLOAT_ATOMIC2(shaderImageFloat32AtomicMinMax),
                               DOWNSHIFT_FLOAT_ATOMIC(sparseImageFloat32Atomics),
                               DOWNSHIFT_FLOAT_ATOMIC(sparseImageFloat32AtomicAdd),
                               DOWNSHIFT_FLOAT_ATOMIC2(sparseImageFloat32AtomicMinMax),
                               DOWNSHIFT_FLOAT_ATOMIC2(shaderBufferFloat16Atomics),
                               DOWNSHIFT_FLOAT_ATOMIC2(shaderBufferFloat16AtomicAdd),
                               DOWNSHIFT_FLOAT_ATOMIC2(shaderBufferFloat16AtomicMinMax),
                               DOWNSHIFT_FLOAT_ATOMIC2(shaderSharedFloat16Atomics),
                               DOWNSHIFT_FLOAT_ATOMIC2(shaderSharedFloat16AtomicAdd),
                               DOWNSHIFT_FLOAT_ATOMIC2(shaderSharedFloat16AtomicMinMax),
                               DOWNSHIFT_FLOAT_ATOMIC(shaderBufferFloat64Atomics),
                               DOWNSHIFT_FLOAT_ATOMIC(shaderBufferFloat64AtomicAdd),
                               DOWNSHIFT_FLOAT_ATOMIC2(shaderBufferFloat64AtomicMinMax),
                               DOWNSHIFT_FLOAT_ATOMIC(shaderSharedFloat64Atomics),
                               DOWNSHIFT_FLOAT_ATOMIC(shaderSharedFloat64AtomicAdd),
                               DOWNSHIFT_FLOAT_ATOMIC2(shaderSharedFloat64AtomicMinMax)},
          .extensions = {{VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME, 1},
                         {VK_EXT_SHADER_ATOMIC_FLOAT_2_EXTENSION_NAME, 1}}};
}

// Reads become texel fetches. A GPU serves those from a cache that stores do not update.
Emulation read_by_fetching(Feature /*feature*/, const Situation& situation) {
  if (situation.driver.get(facts::device_type) != VK_PHYSICAL_DEVICE_TYPE_CPU) {
    return Impossible{"emulation is exact only on a CPU driver, whose texel fetches see stores"};
  }
  return Possible{.terms = "takes a sampled descriptor for each storage image and texel buffer"};
}

FeatureRow formatless_reads_row() {
  return {.feature = Feature::formatless_reads,
          .flags = {DOWNSHIFT_FLAG(Features2, features.shaderStorageImageReadWithoutFormat)},
          .emulation = read_by_fetching};
}

FeatureRow expect_assume_row() {
  return {.feature = Feature::expect_assume,
          .flags = {DOWNSHIFT_PROMOTED_FLAG(ShaderExpectAssumeFeatures, Vulkan14Features,
                                            shaderExpectAssume)},
          .extensions = {{VK_KHR_SHADER_EXPECT_ASSUME_EXTENSION_NAME, 1}}};
}

}  // namespace

std::vector<FeatureRow> instruction_rows() {
  return {float_atomics_row(), formatless_reads_row(), expect_assume_row()};
}

}  // namespace downshift::plan
