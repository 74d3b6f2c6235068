#include "passes/resize/scatter.h"

#include "passes/built_ins/ids.h"
#include "passes/ir/builder/built_ins.h"
#include "passes/ir/builder/invocation_ids.h"

namespace downshift::passes::resize {

using ir::Builder;
using ir::Value;
using spv::BuiltIn;

ir::Change scatter_subgroups(ir::Module& module, uint32_t size, uint32_t real_size) {
  ir::EntryPoint& entry_point = module.entry_points.front();
  if (entry_point.find_mode(spv::ExecutionMode::DerivativeGroupQuadsKHR)) {
    return ir::Change::unchanged;  // Derivatives would follow the real numbering.
  }
  const uint32_t slices = real_size / size;
  // A partial real subgroup at the end keeps its numbers.
  const auto scattered = [&](Value subgroup) {
    const Value full_ones = ir::local_count(subgroup.builder()) / real_size;
    const Value real = subgroup / slices;
    const Value first_of_slice = (subgroup % slices) * full_ones;
    const Value dealt = first_of_slice + real;
    return select(real < full_ones, dealt, subgroup);
  };

  ir::Change change = built_ins::global_id_from_workgroup(module);
  change |= built_ins::local_id_from_index(module);
  change |= replace_built_in(module, BuiltIn::LocalInvocationIndex, [&](Builder& b) {
    const Value index = local_index(b);
    const Value first = scattered(index / size) * size;
    return first + index % size;
  });
  change |= replace_built_in(module, BuiltIn::SubgroupId, [&](Builder& b) {
    return scattered(load_built_in(b, BuiltIn::SubgroupId, b.uint()));
  });
  return change;
}

}  // namespace downshift::passes::resize
