#include "plan/features/float_atomics.h"

#include <algorithm>

namespace downshift::plan {
namespace {

using passes::FloatAtomic;

#define DOWNSHIFT_FLOAT_ATOMIC(member) DOWNSHIFT_FLAG(ShaderAtomicFloatFeaturesEXT, member)
#define DOWNSHIFT_FLOAT_ATOMIC2(member) DOWNSHIFT_FLAG(ShaderAtomicFloat2FeaturesEXT, member)

struct EmulatedAtomic {
  FloatAtomic atomic;
  Flag flag;
};

constexpr auto emulated_atomics = std::to_array<EmulatedAtomic>({
    {FloatAtomic::buffer_move, DOWNSHIFT_FLOAT_ATOMIC(shaderBufferFloat32Atomics)},
    {FloatAtomic::buffer_add, DOWNSHIFT_FLOAT_ATOMIC(shaderBufferFloat32AtomicAdd)},
    {FloatAtomic::buffer_min_max, DOWNSHIFT_FLOAT_ATOMIC2(shaderBufferFloat32AtomicMinMax)},
    {FloatAtomic::shared_move, DOWNSHIFT_FLOAT_ATOMIC(shaderSharedFloat32Atomics)},
    {FloatAtomic::shared_add, DOWNSHIFT_FLOAT_ATOMIC(shaderSharedFloat32AtomicAdd)},
    {FloatAtomic::shared_min_max, DOWNSHIFT_FLOAT_ATOMIC2(shaderSharedFloat32AtomicMinMax)},
});

}  // namespace

passes::FloatAtomicSet float_atomics_of(const DeviceDescription& device) {
  passes::FloatAtomicSet atomics;
  for (const auto& [atomic, flag] : emulated_atomics) {
    if (device.has(flag)) {
      atomics.insert(atomic);
    }
  }
  return atomics;
}

// An exact float atomic on an image would need an integer view of it, which no descriptor holds.
FeatureRow float_atomics_row() {
  std::vector<Flag> flags;
  std::ranges::transform(emulated_atomics, std::back_inserter(flags), &EmulatedAtomic::flag);
  return {.feature = Feature::float_atomics,
          .flags = flags,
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

}  // namespace downshift::plan
