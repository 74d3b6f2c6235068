#include "passes/resize/sizing.h"

#include <algorithm>

#include "passes/resize/understood.h"
#include "passes/subgroup/capabilities.h"

namespace downshift::passes::resize {

bool fits(const std::array<uint32_t, 3>& workgroup, const Target& target) {
  return std::ranges::equal(workgroup, target.max_workgroup_size, std::less_equal()) &&
         uint64_t{workgroup[0]} * workgroup[1] * workgroup[2] <= target.max_workgroup_invocations;
}

bool may_be_too_large(const ir::Header& header, const Options& options) {
  const ir::Outline& outline = header.outline;
  const Target& target = options.target;
  const bool presents_more = !target.features.contains(Feature::large_workgroups) ||
                             options.subgroup_size > std::ranges::min(target.max_workgroup_size);
  return presents_more && outline.has_compute_entry_point &&
         (outline.has_specialized_workgroup || !fits(outline.workgroup, target));
}

bool may_see_subgroup_size(const ir::Header& header, const Options& options) {
  const ir::Outline& outline = header.outline;
  return subgroup::declares_subgroups(header) || uses_hardware_lanes(header) ||
         (options.subgroup_size && outline.has_compute_entry_point && outline.has_workgroup_memory);
}

Stage stage_for_driver(const ir::Header& header, const Options& options, Stage stage) {
  const Target& target = options.target;
  const SizeRange sizes = target.subgroup_sizes;
  const bool is_coarsened =
      stage.model == spv::ExecutionModel::GLCompute && may_be_too_large(header, options);
  if (!options.subgroup_size && (!is_coarsened || stage.required_subgroup_size)) {
    return stage;
  }

  // What the application asked for was about the presented size, and the passes see to that.
  const uint32_t wanted = options.subgroup_size.value_or(target.subgroup_size);
  stage.required_subgroup_size.reset();
  stage.allows_varying_subgroup_size = false;
  const bool can_ask =
      std::ranges::find(target.sizable_stages, stage.model) != target.sizable_stages.end();
  if (may_see_subgroup_size(header, options) && can_ask && !sizes.is_fixed()) {
    stage.required_subgroup_size = std::clamp(wanted, sizes.min, sizes.max);
  }

  // The flag obliges the workgroup's width to be a multiple of the real size.
  const uint32_t widest = stage.required_subgroup_size.value_or(sizes.max);
  // Where the size varies, coarsening picks a width of its own. SPIR-V 1.6 implies the flag anyway.
  const bool varies =
      !stage.required_subgroup_size && !sizes.is_fixed() && header.version >= ir::Version::v1_6;
  stage.requires_full_subgroups &= widest <= wanted && !varies;
  return stage;
}

SizeRange real_subgroup_sizes(const ir::Header& header, const Options& options,
                              const Stage* stage) {
  const Target& target = options.target;
  if (!stage) {
    return target.subgroup_sizes;
  }
  const Stage real = stage_for_driver(header, options, *stage);
  if (!real.required_subgroup_size &&
      (real.allows_varying_subgroup_size || header.version >= ir::Version::v1_6)) {
    return target.subgroup_sizes;
  }
  const uint32_t size = real.required_subgroup_size.value_or(target.subgroup_size);
  return {size, size};
}

}  // namespace downshift::passes::resize
