#include "passes/lone_lanes/family.h"

#include <algorithm>

#include "passes/ir/builder/built_ins.h"
#include "passes/resize/narrow.h"
#include "passes/subgroup/ballot.h"
#include "passes/subgroup/capabilities.h"
#include "passes/subgroup/legacy.h"

namespace downshift::passes::lone_lanes {
namespace {

ir::Change isolate(ir::Module& module, uint32_t size, SizeRange real) {
  subgroup::modernize_ballots(module);
  subgroup::modernize_votes(module);
  // What depends on the size alone comes first, and the rest is as in a subgroup of one.
  subgroup::lower_lane_masks(module, {size, size});
  replace_built_in(module, spv::BuiltIn::SubgroupSize, [&](ir::Builder& b) { return b.u32(size); });
  resize::slice_subgroups(module, 1, real);
  subgroup::settle_capabilities(module);
  return ir::Change::changed;
}

}  // namespace

Need need(const ir::Header& header, const Options& options) {
  if (options.lone_lane_stages.empty() || !subgroup::declares_subgroups(header)) {
    return Need::nothing;
  }
  if (header.outline.entry_points > 1) {
    return Need::stage;
  }
  return header.outline.has_compute_entry_point ? Need::nothing : Need::module;
}

void run(Lowering& lowering) {
  const Options& options = lowering.options;
  if (std::ranges::any_of(lowering.module.entry_points, [&](const ir::EntryPoint& entry_point) {
        return std::ranges::count(options.lone_lane_stages, entry_point.model) != 0;
      })) {
    lowering.run("lone_lanes", isolate,
                 options.subgroup_size.value_or(options.target.subgroup_size),
                 lowering.subgroup_sizes);
  }
}

}  // namespace downshift::passes::lone_lanes
