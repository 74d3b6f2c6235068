#include "passes/resize/family.h"

#include "passes/ir/error.h"
#include "passes/ir/specialize.h"
#include "passes/resize/coarsen/coarsen.h"
#include "passes/resize/descriptor_indices.h"
#include "passes/resize/narrow.h"
#include "passes/resize/sizing.h"
#include "passes/subgroup/barriers.h"
#include "passes/subgroup/capabilities.h"
#include "passes/subgroup/legacy.h"

namespace downshift::passes::resize {
namespace {

bool sees_other_size(const ir::Header& header, const Options& options, SizeRange real) {
  return options.subgroup_size && subgroup::declares_subgroups(header) &&
         (!real.is_fixed() || real.max != *options.subgroup_size);
}

void use_core_subgroups(Lowering& lowering) {
  lowering.run("legacy_ballot", subgroup::modernize_ballots);
  lowering.run("legacy_vote", subgroup::modernize_votes);
}

// For a module whose only entry point is a compute shader that must see subgroups of `size`.
void coarsen_if_needed(Lowering& lowering, uint32_t size, bool must_widen) {
  ir::Module& module = lowering.module;
  const Target& target = lowering.options.target;
  specialize(module, lowering.stage ? lowering.stage->specialization : ir::SpecializationValues());
  const auto workgroup = known_workgroup_size(module, module.entry_points.front());
  if (!workgroup) {
    throw ir::Error("its workgroup size is not a constant");
  }

  const auto [x, y, z] = *workgroup;
  if (must_widen) {
    lowering.run("wider_subgroups", coarsen,
                 shape_for({*workgroup, size}, target, lowering.subgroup_sizes));
  } else if (!fits(*workgroup, target) ||
             x * y * z > real_invocation_limit(target, lowering.subgroup_sizes)) {
    use_core_subgroups(lowering);
    lowering.run(name_of(Feature::large_workgroups), coarsen,
                 shape_for({*workgroup, size}, target, lowering.subgroup_sizes));
  }
}

}  // namespace

Need need(const ir::Header& header, const Options& options) {
  const Target& target = options.target;
  const ir::Outline& outline = header.outline;
  const bool is_resized = sees_other_size(header, options, target.subgroup_sizes);
  const bool is_too_large = may_be_too_large(header, target);
  if (!is_resized && !is_too_large) {
    return Need::nothing;
  }
  if (subgroup::declares_subgroups(header) && !target.subgroup_sizes.is_fixed()) {
    return Need::stage;
  }
  const bool is_coarsened = is_too_large || (outline.has_compute_entry_point &&
                                             options.subgroup_size > target.subgroup_size);
  return is_coarsened && (outline.has_specialization || outline.entry_points > 1) ? Need::stage
                                                                                  : Need::module;
}

void run(Lowering& lowering) {
  ir::Module& module = lowering.module;
  const Options& options = lowering.options;
  const SizeRange real = lowering.subgroup_sizes;
  const size_t earlier_changes = lowering.changed_by.size();
  const bool has_subgroups = subgroup::declares_subgroups(module.header);
  const bool is_resized = sees_other_size(module.header, options, real);
  const bool is_lone_compute = module.entry_points.size() == 1 &&
                               module.entry_points.front().model == spv::ExecutionModel::GLCompute;
  const uint32_t size =
      options.subgroup_size.value_or(real.is_fixed() ? real.max : options.target.subgroup_size);

  // The size that coarsening must give the shader, after any slicing.
  uint32_t coarse_size = has_subgroups ? size : 1;
  const bool must_widen = is_resized && is_lone_compute && size > real.min;
  if (is_resized) {
    use_core_subgroups(lowering);
  }
  if (is_resized && !must_widen) {
    lowering.run(size < real.max ? "narrower_subgroups" : "wider_subgroups", slice_subgroups, size,
                 real);
    coarse_size = size == 1 ? 1 : real.max;
  }
  if (is_resized && (size < real.max || (must_widen && !real.is_fixed()))) {
    mark_descriptor_indices(lowering);
  }
  if (is_lone_compute &&
      (must_widen || lowering.stage || may_be_too_large(module.header, options.target))) {
    coarsen_if_needed(lowering, coarse_size, must_widen);
  }
  if (has_subgroups && lowering.changed_by.size() > earlier_changes) {
    if (options.target.lanes_run_in_lockstep || size == 1) {
      subgroup::drop_subgroup_waits(module);
    }
    subgroup::settle_capabilities(module);
  }
}

}  // namespace downshift::passes::resize
