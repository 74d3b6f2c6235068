#include "passes/resize/family.h"

#include "passes/ir/error.h"
#include "passes/ir/transform/specialize.h"
#include "passes/resize/coarsen/coarsen.h"
#include "passes/resize/descriptor_indices.h"
#include "passes/resize/lockstep.h"
#include "passes/resize/narrow.h"
#include "passes/resize/reconvergence.h"
#include "passes/resize/scatter.h"
#include "passes/resize/sizing.h"
#include "passes/resize/understood.h"
#include "passes/subgroup/barriers.h"
#include "passes/subgroup/capabilities.h"
#include "passes/subgroup/legacy.h"

namespace downshift::passes::resize {
namespace {

constexpr std::string_view wider = "wider_subgroups";
constexpr std::string_view narrower = "narrower_subgroups";

bool is_other_size(const Options& options, SizeRange real) {
  return options.subgroup_size && (!real.is_fixed() || real.max != *options.subgroup_size);
}

void use_core_subgroups(Lowering& lowering) {
  lowering.run("legacy_ballot", subgroup::modernize_ballots);
  lowering.run("legacy_vote", subgroup::modernize_votes);
}

ir::WorkgroupSize specialized_workgroup(Lowering& lowering) {
  ir::Module& module = lowering.module;
  specialize(module, lowering.stage ? lowering.stage->specialization : ir::SpecializationValues());
  const auto workgroup = known_workgroup_size(module, module.entry_points.front());
  return workgroup ? *workgroup : throw ir::Error("its workgroup size is not a constant");
}

void coarsen_to(Lowering& lowering, std::string_view name, const Shape& shape) {
  refuse_unknown_to_coarsening(lowering.module);
  if (shape.subgroup_size > 1) {
    ir::Header& header = lowering.module.header;
    header.version = std::max(header.version, ir::Version::v1_3);
    header.declare(spv::Capability::GroupNonUniform);
  }
  if (shape.subgroup_size > 1 && !lowering.subgroup_sizes.is_fixed()) {
    mark_descriptor_indices(lowering);
  }
  lowering.run(name, coarsen, shape);
  if (shape.real_lanes > 1) {
    request_reconvergence(lowering.module, lowering.options.target.reconvergence);
  }
}

void widen(Lowering& lowering, uint32_t size) {
  const Shape shape =
      shape_for({specialized_workgroup(lowering), size}, lowering.options, lowering.subgroup_sizes);
  use_core_subgroups(lowering);
  lowering.run(wider, keep_lanes_in_step);
  coarsen_to(lowering, wider, shape);
}

void slice(Lowering& lowering, uint32_t size) {
  const SizeRange real = lowering.subgroup_sizes;
  use_core_subgroups(lowering);
  lowering.run(size < real.max ? narrower : wider, slice_subgroups, size, real);
  if (size < real.max) {
    mark_descriptor_indices(lowering);
  }
}

// Coarsens a workgroup that is too large, keeping subgroups of `size` lanes together.
void fit_workgroup(Lowering& lowering, uint32_t size) {
  const Target& target = lowering.options.target;
  const SizeRange real = lowering.subgroup_sizes;
  if (!lowering.stage && !may_be_too_large(lowering.module.header, lowering.options)) {
    return;
  }
  const ir::WorkgroupSize workgroup = specialized_workgroup(lowering);
  const auto [x, y, z] = workgroup;
  if (!fits(workgroup, target) || x * y * z > real_invocation_limit(target, real)) {
    use_core_subgroups(lowering);
    const Shape shape = shape_for({workgroup, size}, lowering.options, real);
    if (shape.is_widened()) {
      refuse_hardware_lanes(lowering.module);
    }
    coarsen_to(lowering, name_of(Feature::large_workgroups), shape);
  }
}

// For a module whose only entry point is a compute shader.
void resize_compute(Lowering& lowering, uint32_t size) {
  ir::Module& module = lowering.module;
  const SizeRange real = lowering.subgroup_sizes;
  const bool has_subgroups = subgroup::declares_subgroups(module.header);
  if (!is_other_size(lowering.options, real)) {
    fit_workgroup(lowering, has_subgroups || uses_hardware_lanes(module.header) ? size : 1);
    return;
  }

  const bool counts_on_lockstep =
      module.header.outline.has_workgroup_memory && may_count_on_lockstep(module);
  if (size > real.min && (has_subgroups || counts_on_lockstep)) {
    widen(lowering, size);
    return;
  }
  if (counts_on_lockstep) {
    lowering.run(narrower, scatter_subgroups, size, real.max);
  }
  if (has_subgroups) {
    slice(lowering, size);
  }
  fit_workgroup(lowering, has_subgroups && size > 1 ? real.max : 1);
}

}  // namespace

Need need(const ir::Header& header, const Options& options) {
  const Target& target = options.target;
  const ir::Outline& outline = header.outline;
  const bool sees_size = may_see_subgroup_size(header, options);
  const bool is_resized = sees_size && is_other_size(options, target.subgroup_sizes);
  const bool is_too_large = may_be_too_large(header, options);
  if (!is_resized && !is_too_large) {
    return Need::nothing;
  }
  if ((sees_size && !target.subgroup_sizes.is_fixed()) ||
      (outline.has_compute_entry_point && outline.entry_points > 1)) {
    return Need::stage;
  }
  const bool is_coarsened = is_too_large || (outline.has_compute_entry_point &&
                                             options.subgroup_size > target.subgroup_size);
  return is_coarsened && outline.has_specialization ? Need::stage : Need::module;
}

void run(Lowering& lowering) {
  ir::Module& module = lowering.module;
  const Options& options = lowering.options;
  const SizeRange real = lowering.subgroup_sizes;
  const size_t earlier_changes = lowering.changed_by.size();
  const bool had_subgroups = subgroup::declares_subgroups(module.header);
  const uint32_t size =
      options.subgroup_size.value_or(real.is_fixed() ? real.max : options.target.subgroup_size);

  if (is_other_size(options, real)) {
    refuse_hardware_lanes(module);
  }
  if (module.entry_points.front().model == spv::ExecutionModel::GLCompute) {
    resize_compute(lowering, size);
  } else if (had_subgroups && is_other_size(options, real)) {
    slice(lowering, size);
  }

  if (lowering.changed_by.size() > earlier_changes &&
      (had_subgroups || subgroup::declares_subgroups(module.header))) {
    if (options.target.lanes_run_in_lockstep || size == 1) {
      subgroup::drop_subgroup_waits(module);
    }
    subgroup::settle_capabilities(module);
  }
}

}  // namespace downshift::passes::resize
