// What the plan presents, hides and tells the passes while types are emulated.

#include <gtest/gtest.h>

#include "plan/plan.h"

namespace downshift::plan {
namespace {

using passes::HalfConversion;

#define HALF_CONTROL(member) DOWNSHIFT_FLAG(Vulkan12Properties, member)

DeviceDescription device_with_half_controls() {
  DeviceDescription device = complete_device();
  for (const Flag& flag :
       {HALF_CONTROL(shaderRoundingModeRTEFloat16), HALF_CONTROL(shaderDenormPreserveFloat16),
        HALF_CONTROL(shaderSignedZeroInfNanPreserveFloat16),
        HALF_CONTROL(shaderSignedZeroInfNanPreserveFloat32)}) {
    device.raise(flag);
  }
  for (const Flag& flag :
       {HALF_CONTROL(roundingModeIndependence), HALF_CONTROL(denormBehaviorIndependence)}) {
    device.set(flag.fact, VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL);
  }
  return device;
}

TEST(EmulatedTypes, HideTheExtensionsThatTheyCannotFollow) {
  DeviceDescription device = complete_device();
  device.add_extension({VK_NV_RAW_ACCESS_CHAINS_EXTENSION_NAME});
  EXPECT_TRUE(
      make_plan(device, {}).presented.has_extension(VK_NV_RAW_ACCESS_CHAINS_EXTENSION_NAME));
  for (const Feature feature : {Feature::int16, Feature::float64, Feature::storage8}) {
    EXPECT_FALSE(make_plan(device, {.force_lower = {feature}})
                     .presented.has_extension(VK_NV_RAW_ACCESS_CHAINS_EXTENSION_NAME));
  }
}

TEST(EmulatedTypes, HalvesPreserveSpecialValuesIfFloatsDo) {
  DeviceDescription device = device_with_half_controls();
  const auto presents = [&](const Flag& flag) {
    return make_plan(device, {.force_lower = {Feature::float16}}).presented.has(flag);
  };
  EXPECT_TRUE(presents(HALF_CONTROL(shaderSignedZeroInfNanPreserveFloat16)));
  device.clear(HALF_CONTROL(shaderSignedZeroInfNanPreserveFloat32));
  EXPECT_FALSE(presents(HALF_CONTROL(shaderSignedZeroInfNanPreserveFloat16)));
}

TEST(EmulatedTypes, HalvesUseTheDriversConversionOnlyWhereItIsExact) {
  DeviceDescription device = device_with_half_controls();
  const auto conversion = [&](FeatureSet forced) {
    return make_plan(device, {.force_lower = forced}).lowering.target.half_conversion;
  };
  EXPECT_EQ(conversion({Feature::float16}), HalfConversion::exact);
  EXPECT_EQ(conversion({Feature::float16, Feature::storage16}), HalfConversion::inexact);
  device.set(HALF_CONTROL(roundingModeIndependence).fact,
             VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY);
  EXPECT_EQ(conversion({Feature::float16}), HalfConversion::exact_without_doubles);
  device.clear(HALF_CONTROL(shaderDenormPreserveFloat16));
  EXPECT_EQ(conversion({Feature::float16}), HalfConversion::inexact);
}

}  // namespace
}  // namespace downshift::plan
