#include "passes/built_ins/quad_ids.h"

#include "passes/built_ins/ids.h"
#include "passes/ir/analysis/workgroup_size.h"
#include "passes/ir/builder/built_ins.h"
#include "passes/ir/builder/invocation_ids.h"

namespace downshift::passes::built_ins {
namespace {

using ir::Builder;
using ir::Change;
using ir::EntryPoint;
using ir::Value;
using spv::ExecutionMode;

// The id of invocation `index`, in a box that has this many tiles along each axis.
Value id_in_tiles(Builder& b, Value index, Value tiles) {
  const Value tile = delinearize(index >> 2, tiles);
  return b.construct(tile.type(), [&](uint32_t axis) {
    if (axis == 2) {
      return tile[axis];
    }
    const Value corner = tile[axis] * 2;
    return corner + ((index >> axis) & 1);
  });
}

// For any size, so it also serves one that is specialized. With an odd width no row is tiled.
Value id_in_any_box(Builder& b, Value index, Value size) {
  const Value width = size[0];
  const Value height = size[1];
  const Value depth = size[2];
  const Value is_even = (width & 1) == 0;
  const Value tiled_rows = select(is_even, height & ~1U, 0);
  const Value tiled_count = width * tiled_rows * depth;

  // Both answers are computed, so neither may divide by zero.
  const Value tiles = max(b.construct(size.type(), {width >> 1, height >> 1, depth}), 1);
  const Value spare = max(insert(size, 1, height - tiled_rows), 1);
  const Value in_tiles = id_in_tiles(b, index, tiles);
  const Value in_spare = delinearize(index - tiled_count, spare);
  const Value below_tiles = insert(in_spare, 1, in_spare[1] + tiled_rows);
  return select(index < tiled_count, in_tiles, below_tiles);
}

Value tiled_id(Builder& b, Value index) {
  const auto size = known_workgroup_size(b.module(), b.entry_point());
  if (!size || (*size)[1] % 2 != 0) {
    return id_in_any_box(b, index, workgroup_size(b));
  }
  const auto [width, height, depth] = *size;
  return id_in_tiles(
      b, index,
      b.construct(b.uint().vector(3), {b.u32(width / 2), b.u32(height / 2), b.u32(depth)}));
}

// Why the entry point keeps its ids, or null if it does not.
const char* obstacle(ir::Module& module, EntryPoint& entry_point, const Target& target) {
  if (entry_point.find_mode(ExecutionMode::DerivativeGroupLinearKHR)) {
    return "its linear derivative group depends on their order";
  }
  if (entry_point.find_mode(ExecutionMode::DerivativeGroupQuadsKHR) &&
      !target.has_linear_derivatives) {
    return "the driver has no linear derivative groups";
  }
  const auto size = known_workgroup_size(module, entry_point);
  if (size && (*size)[0] % 2 != 0) {
    return "its workgroup's width is odd";
  }
  if (size && (*size)[1] == 1) {
    return "its workgroup's height is 1";
  }
  return nullptr;
}

Change make_derivatives_linear(ir::Module& module, std::span<EntryPoint* const> tiled) {
  Change change = Change::unchanged;
  for (EntryPoint* entry_point : tiled) {
    if (ir::ExecutionMode* quads = entry_point->find_mode(ExecutionMode::DerivativeGroupQuadsKHR)) {
      quads->mode = ExecutionMode::DerivativeGroupLinearKHR;
      change = Change::changed;
    }
  }
  // An entry point with a quads group has an even size, so either all were tiled or none.
  if (change == Change::changed) {
    module.header.withdraw(spv::Capability::ComputeDerivativeGroupQuadsKHR);
    module.header.declare(spv::Capability::ComputeDerivativeGroupLinearKHR);
  }
  return change;
}

}  // namespace

Change quad_local_ids(ir::Module& module, Lowering& lowering) {
  std::vector<EntryPoint*> tiled;
  for (EntryPoint& entry_point : module.entry_points) {
    if (!has_workgroups(entry_point)) {
      continue;
    }
    if (const char* reason = obstacle(module, entry_point, lowering.options.target)) {
      lowering.note(OptIn::quad_local_ids,
                    "entry point \"" + entry_point.name + "\" keeps its ids: " + reason);
    } else {
      tiled.push_back(&entry_point);
    }
  }
  if (tiled.empty()) {
    return Change::unchanged;
  }

  // Once the other two are computed from the local id, they cannot disagree with it.
  Change change = global_id_from_workgroup(module);
  change |= local_index_from_id(module);
  change |= replace_built_in(module, spv::BuiltIn::LocalInvocationId, [&](Builder& b) {
    const bool is_tiled = std::ranges::find(tiled, &b.entry_point()) != tiled.end();
    return is_tiled ? b.call("quad_local_id", {local_index(b)}, tiled_id) : local_id(b);
  });
  return change | make_derivatives_linear(module, tiled);
}

}  // namespace downshift::passes::built_ins
