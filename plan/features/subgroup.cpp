#include <algorithm>
#include <string>

#include "passes/subgroup/routes.h"
#include "plan/features/dependents.h"
#include "plan/features/feature_table.h"

namespace downshift::plan {
namespace {

using passes::subgroup::needs_workgroup_memory;

constexpr Fact rotate = DOWNSHIFT_FACT(Vulkan14Features, shaderSubgroupRotate);
constexpr Fact rotate_clustered = DOWNSHIFT_FACT(Vulkan14Features, shaderSubgroupRotateClustered);
constexpr Fact quads_in_all_stages =
    DOWNSHIFT_FACT(Vulkan11Properties, subgroupQuadOperationsInAllStages);

// A subgroup of one lane exchanges no values.
bool any_needs_workgroup_memory(FeatureSet classes, const Situation& situation) {
  return situation.settings.subgroup_size != 1 &&
         std::ranges::any_of(feature_names, [&](const NamedFeature& named) {
           return classes.contains(named.feature) &&
                  needs_workgroup_memory(named.feature, situation.target);
         });
}

Emulation emulate_class(Feature feature, const Situation& situation) {
  return emulate_subgroup_classes({feature}, situation);
}

// Whether the other classes leave subgroup operations in fragment shaders.
bool fragment_stage_survives(const Situation& situation) {
  const FeatureSet others =
      subgroup_features - situation.settings.hide - FeatureSet{Feature::subgroup_quad};
  return situation.driver.has(subgroup_stages(VK_SHADER_STAGE_FRAGMENT_BIT)) &&
         !any_needs_workgroup_memory(others, situation);
}

// Helper invocations take part in quad operations but may sit out the operations that would stand
// in for them, so emulated quads and the fragment stage exclude each other.
Emulation emulate_quad(Feature feature, const Situation& situation) {
  Emulation emulation = emulate_class(feature, situation);
  auto* possible = std::get_if<Possible>(&emulation);
  if (!possible) {
    return emulation;
  }
  if (situation.settings.subgroup_size.value_or(situation.target.subgroup_sizes.min) < 4) {
    return Impossible{"quads need subgroups of at least 4 lanes"};
  }
  if (!fragment_stage_survives(situation)) {
    return emulation;
  }
  if (!situation.settings.force_lower.contains(feature)) {
    return Impossible{
        "emulation is unsound in fragment shaders; force_lower = subgroup_quad trades subgroup "
        "operations in that stage for it"};
  }
  possible->cleared.push_back(subgroup_stages(VK_SHADER_STAGE_FRAGMENT_BIT));
  if (possible->terms.empty()) {
    possible->terms = "takes subgroup operations away from fragment shaders";
  }
  return emulation;
}

}  // namespace

Emulation emulate_subgroup_classes(FeatureSet classes, const Situation& situation) {
  if (!situation.driver.has(subgroup_operations(VK_SUBGROUP_FEATURE_BASIC_BIT))) {
    return Impossible{"emulation needs the basic subgroup operations of Vulkan 1.1"};
  }
  if (!any_needs_workgroup_memory(classes, situation)) {
    return Possible{};
  }
  return Possible{
      .terms = "goes through workgroup memory, and limits subgroup operations to compute shaders",
      .cleared = {subgroup_stages(~VkShaderStageFlags{VK_SHADER_STAGE_COMPUTE_BIT})}};
}

std::vector<FeatureRow> subgroup_rows() {
  return {
      {.feature = Feature::subgroup_vote,
       .flags = {subgroup_operations(VK_SUBGROUP_FEATURE_VOTE_BIT)},
       .extensions = {{VK_EXT_SHADER_SUBGROUP_VOTE_EXTENSION_NAME, 1}},
       .emulation = emulate_class},
      {.feature = Feature::subgroup_ballot,
       .flags = {subgroup_operations(VK_SUBGROUP_FEATURE_BALLOT_BIT)},
       .extensions = {{VK_EXT_SHADER_SUBGROUP_BALLOT_EXTENSION_NAME, 1}},
       .emulation = emulate_class},
      {.feature = Feature::subgroup_arithmetic,
       .flags = {subgroup_operations(VK_SUBGROUP_FEATURE_ARITHMETIC_BIT)},
       .emulation = emulate_class},
      {.feature = Feature::subgroup_shuffle,
       .flags = {subgroup_operations(VK_SUBGROUP_FEATURE_SHUFFLE_BIT)},
       .emulation = emulate_class},
      {.feature = Feature::subgroup_shuffle_relative,
       .flags = {subgroup_operations(VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT)},
       .emulation = emulate_class},
      {.feature = Feature::subgroup_clustered,
       .flags = {subgroup_operations(VK_SUBGROUP_FEATURE_CLUSTERED_BIT)},
       .emulation = emulate_class},
      {.feature = Feature::subgroup_quad,
       .flags = {subgroup_operations(VK_SUBGROUP_FEATURE_QUAD_BIT)},
       .emulation = emulate_quad,
       .dependents = {quad_control("it needs the driver's own quad operations"),
                      {.name = "quad operations in all stages",
                       .flags = {{quads_in_all_stages}},
                       .reason = "only the driver's own quad operations promise it"}}},
      // Version 1 of the extension had the feature bits, but not yet the operation bits.
      {.feature = Feature::subgroup_rotate,
       .flags = {{rotate}, {rotate_clustered}},
       .secondary_flags = {subgroup_operations(VK_SUBGROUP_FEATURE_ROTATE_BIT |
                                               VK_SUBGROUP_FEATURE_ROTATE_CLUSTERED_BIT)},
       .extensions = {{VK_KHR_SHADER_SUBGROUP_ROTATE_EXTENSION_NAME, 2}},
       .emulation = emulate_class},
  };
}

}  // namespace downshift::plan
