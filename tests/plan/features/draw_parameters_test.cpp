#include <gmock/gmock.h>

#include "plan/plan.h"

namespace downshift::plan {
namespace {

constexpr Flag draw_count = {
    {DOWNSHIFT_MEMBER(VkPhysicalDeviceVulkan12Features, drawIndirectCount)}};

DeviceDescription device_with(uint32_t attributes, uint32_t bindings) {
  DeviceDescription device = complete_device();
  device.set(facts::max_vertex_attributes, attributes);
  device.set(facts::max_vertex_bindings, bindings);
  device.raise(draw_count);
  device.add_extension({VK_KHR_DRAW_INDIRECT_COUNT_EXTENSION_NAME});
  return device;
}

bool counts_draws(const Settings& settings) {
  const DeviceDescription presented = make_plan(device_with(32, 32), settings).presented;
  EXPECT_EQ(presented.has(draw_count),
            presented.has_extension(VK_KHR_DRAW_INDIRECT_COUNT_EXTENSION_NAME));
  return presented.has(draw_count);
}

TEST(DrawParameters, HideWhatCannotBeServedOnlyWhileTheyAreEmulated) {
  const FeatureSet them = {Feature::draw_parameters};
  EXPECT_TRUE(counts_draws({}));
  EXPECT_FALSE(counts_draws({.force_lower = them}));
  EXPECT_TRUE(counts_draws({.force_lower = them, .hide = them}));
}

TEST(DrawParameters, SetAsideAttributesAndBindingsButNotBelowVulkansMinimum) {
  const auto presented_limits = [](uint32_t attributes, uint32_t bindings) {
    const Plan plan =
        make_plan(device_with(attributes, bindings), {.force_lower = {Feature::draw_parameters}});
    return std::pair(plan.presented.get(facts::max_vertex_attributes),
                     plan.presented.get(facts::max_vertex_bindings));
  };
  EXPECT_EQ(presented_limits(64, 32), std::pair(62U, 30U));
  EXPECT_EQ(presented_limits(17, 16), std::pair(16U, 16U));
}

}  // namespace
}  // namespace downshift::plan
