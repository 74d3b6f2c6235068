#include "passes/quirks/partial_subgroups.h"

#include <algorithm>

#include "passes/ir/analysis/workgroup_size.h"
#include "passes/ir/builder/built_ins.h"
#include "passes/quirks/lane_order.h"
#include "passes/resize/descriptor_indices.h"
#include "passes/resize/narrow.h"
#include "passes/subgroup/ballot.h"
#include "passes/subgroup/barriers.h"
#include "passes/subgroup/capabilities.h"
#include "passes/subgroup/legacy.h"

namespace downshift::passes::quirks {
namespace {

using spv::Capability;

// These work on the driver's whole subgroup, in ways that slicing does not rewrite.
constexpr std::array unsliceable = {
    Capability::CooperativeMatrixKHR,         Capability::CooperativeMatrixNV,
    Capability::GroupNonUniformPartitionedNV, Capability::Groups,
    Capability::SubgroupShuffleINTEL,
};

uint32_t running_lanes(ir::Module& module, uint32_t size) {
  ir::EntryPoint& entry_point = module.entry_points.front();
  const bool has_quads =
      entry_point.model == spv::ExecutionModel::Fragment ||
      entry_point.find_mode(spv::ExecutionMode::DerivativeGroupQuadsKHR) != nullptr ||
      entry_point.find_mode(spv::ExecutionMode::DerivativeGroupLinearKHR) != nullptr ||
      module.header.declares(Capability::GroupNonUniformQuad) ||
      module.header.declares(Capability::QuadControlKHR);
  return std::max({size / 4, std::min(4U, has_quads ? size : size / 2), 1U});
}

// Vulkan, "Full Subgroups": SPIR-V 1.6 promises them where the size divides the workgroup's width.
bool is_promised_full(Lowering& lowering, uint32_t size) {
  ir::Module& module = lowering.module;
  const Stage& stage = lowering.require_stage();
  ir::EntryPoint& entry_point = module.entry_points.front();
  if (stage.requires_full_subgroups || stage.required_subgroup_size) {
    return true;
  }
  if (module.header.version < ir::Version::v1_6 || !has_workgroups(entry_point)) {
    return false;
  }
  const auto workgroup = settled_workgroup_size(lowering);
  return !workgroup || workgroup->front() % size == 0;
}

void run_fewer_lanes(Lowering& lowering, uint32_t lanes, uint32_t size) {
  ir::Module& module = lowering.module;
  if (module.header.declares(Capability::GroupNonUniformClustered)) {
    // A cluster that is wider than the running lanes must be seen to be.
    lowering.settle_constants();
  }
  subgroup::modernize_ballots(module);
  subgroup::modernize_votes(module);
  // What depends on the size alone comes first, and the rest is as in a narrower subgroup.
  subgroup::lower_lane_masks(module, {size, size});
  replace_built_in(module, spv::BuiltIn::SubgroupSize, [&](ir::Builder& b) { return b.u32(size); });
  resize::slice_subgroups(module, lanes, {size, size});
  resize::mark_descriptor_indices(lowering);

  // Coarsening turns these waits into sync points, so they must last until then.
  const bool may_be_coarsened = size > lowering.subgroup_sizes.min;
  if (lanes == 1 || (lowering.options.target.lanes_run_in_lockstep && !may_be_coarsened)) {
    subgroup::drop_subgroup_waits(module);
  }
  subgroup::settle_capabilities(module);
}

}  // namespace

ir::Change thin_subgroups(ir::Module& module, Lowering& lowering) {
  const Options& options = lowering.options;
  if (!subgroup::declares_subgroups(module.header) ||
      std::ranges::count(options.target.stages_without_subgroups,
                         module.entry_points.front().model) != 0) {
    return ir::Change::unchanged;
  }
  lowering.require_stage();  // The sizes that the driver may choose from depend on it.
  const uint32_t size = options.subgroup_size.value_or(lowering.subgroup_sizes.max);
  const uint32_t lanes = running_lanes(module, size);
  const bool varies = !options.subgroup_size && !lowering.subgroup_sizes.is_fixed();
  if (varies || lanes == size || is_promised_full(lowering, size)) {
    return ir::Change::unchanged;
  }
  for (const Capability capability : unsliceable) {
    if (module.header.declares(capability)) {
      lowering.notes.push_back(std::string("partial_subgroups: left alone, since it declares ") +
                               spv::CapabilityToString(capability));
      return ir::Change::unchanged;
    }
  }
  run_fewer_lanes(lowering, lanes, size);
  return ir::Change::changed;
}

}  // namespace downshift::passes::quirks
