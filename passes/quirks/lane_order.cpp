#include "passes/quirks/lane_order.h"

#include <unordered_map>

#include "passes/built_ins/ids.h"
#include "passes/ir/builder/built_ins.h"
#include "passes/ir/builder/invocation_ids.h"
#include "passes/resize/lockstep.h"
#include "passes/subgroup/capabilities.h"

namespace downshift::passes::quirks {
namespace {

using ir::Builder;
using ir::Change;
using ir::Value;
using spv::BuiltIn;

bool may_renumber(ir::EntryPoint& entry_point) {
  return has_workgroups(entry_point) &&
         entry_point.find_mode(spv::ExecutionMode::DerivativeGroupQuadsKHR) == nullptr &&
         entry_point.find_mode(spv::ExecutionMode::DerivativeGroupLinearKHR) == nullptr;
}

// Moves the reads of an id to the start of their function. They are about to become formulas with
// divisions, which SwiftShader would compute in every round of a loop.
void hoist_reads(ir::Module& module, BuiltIn built_in, uint32_t components) {
  std::unordered_map<const ir::Function*, ir::Id> loaded;
  replace_built_in(module, built_in, [&](Builder& b) {
    const ir::Type type = b.uint().vector(components);
    ir::Id& id = loaded[&b.function()];
    if (id == ir::Id::none) {
      Builder start = Builder::at_start(b.function().entry_block());
      id = load_built_in(start, built_in, type).id();
    }
    return b.emit(spv::Op::OpCopyObject, type, {id});
  });
}

// `played_by` maps the index that the driver gave an invocation to the one that the shader sees.
Change renumber_invocations(ir::Module& module, ir::FunctionRef<Value(Value)> played_by) {
  hoist_reads(module, BuiltIn::GlobalInvocationId, 3);
  hoist_reads(module, BuiltIn::LocalInvocationId, 3);
  hoist_reads(module, BuiltIn::LocalInvocationIndex, 1);
  Change change = built_ins::global_id_from_workgroup(module);
  change |= built_ins::local_id_from_index(module);
  return change | replace_built_in(module, BuiltIn::LocalInvocationIndex,
                                   [&](Builder& b) { return played_by(local_index(b)); });
}

uint32_t widest_subgroup(const Lowering& lowering) {
  return lowering.options.subgroup_size.value_or(lowering.subgroup_sizes.max);
}

Value tiled_index(Value index) {
  const Value size = workgroup_size(index.builder());
  const Value width = size[0];
  const Value height = size[1];
  const Value rows = height * size[2];
  const Value if_not_four = select(rows % 2 == 0, 2, rows);
  const Value band_rows = select(rows % 4 == 0, 4, if_not_four);
  const Value in_band = index % (width * band_rows);
  const Value band_start = index - in_band;
  const Value row_start = band_start + in_band % band_rows * width;
  return row_start + in_band / band_rows;
}

// Mirrors the whole blocks of `lanes` indices. A partial one at the end stays.
Value mirrored_index(Value index, uint32_t lanes) {
  const Value end = local_count(index.builder()) & ~(lanes - 1);
  const Value block_start = index & ~(lanes - 1);
  const Value mirrored_start = end - lanes - block_start;
  const Value mirrored = mirrored_start | (index & (lanes - 1));
  return select(index < end, mirrored, index);
}

Change reverse_subgroups(ir::Module& module, Lowering& lowering) {
  const uint32_t lanes = widest_subgroup(lowering);
  if (!may_renumber(module.entry_points.front())) {
    return Change::unchanged;
  }
  if (const auto size = settled_workgroup_size(lowering);
      size && uint64_t{(*size)[0]} * (*size)[1] * (*size)[2] < uint64_t{2} * lanes) {
    return Change::unchanged;
  }
  const Change change =
      renumber_invocations(module, [&](Value index) { return mirrored_index(index, lanes); });
  return change | replace_built_in(module, BuiltIn::SubgroupId, [&](Builder& b) {
           const Value size = load_built_in(b, BuiltIn::SubgroupSize, b.uint());
           const Value first_lane = load_built_in(b, BuiltIn::SubgroupId, b.uint()) * size;
           return mirrored_index(first_lane, lanes) / size;
         });
}

Change reverse_workgroups(ir::Module& module, const Lowering& lowering) {
  const bool sees_order = declares_built_in(module, BuiltIn::WorkgroupId) ||
                          declares_built_in(module, BuiltIn::GlobalInvocationId);
  if (module.entry_points.front().model != spv::ExecutionModel::GLCompute || !sees_order ||
      lowering.require_stage().allows_dispatch_base) {
    return Change::unchanged;
  }
  hoist_reads(module, BuiltIn::GlobalInvocationId, 3);
  built_ins::global_id_from_workgroup(module);
  return replace_built_in(module, BuiltIn::WorkgroupId, [](Builder& b) {
    const Value last = load_built_in(b, BuiltIn::NumWorkgroups, b.uint().vector(3)) - 1;
    return last - workgroup_id(b);
  });
}

}  // namespace

Change tile_lanes(ir::Module& module, Lowering& lowering) {
  if (!may_renumber(module.entry_points.front()) || widest_subgroup(lowering) == 1) {
    return Change::unchanged;
  }
  const bool sees_subgroups =
      subgroup::declares_subgroups(module.header) ||
      (module.header.outline.has_workgroup_memory && resize::may_count_on_lockstep(module));
  if (!sees_subgroups) {
    return Change::unchanged;
  }
  const auto size = settled_workgroup_size(lowering);
  const bool is_one_line = size && ((*size)[0] == 1 || ((*size)[1] == 1 && (*size)[2] == 1));
  return is_one_line ? Change::unchanged
                     : renumber_invocations(module, [](Value index) { return tiled_index(index); });
}

Change reverse_order(ir::Module& module, Lowering& lowering) {
  const Change change = reverse_workgroups(module, lowering);
  return change | reverse_subgroups(module, lowering);
}

std::optional<ir::WorkgroupSize> settled_workgroup_size(Lowering& lowering) {
  ir::EntryPoint& entry_point = lowering.module.entry_points.front();
  if (!known_workgroup_size(lowering.module, entry_point)) {
    lowering.settle_constants();
  }
  return known_workgroup_size(lowering.module, entry_point);
}

}  // namespace downshift::passes::quirks
