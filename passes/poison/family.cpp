#include "passes/poison/family.h"

#include "passes/poison/lanes.h"
#include "passes/poison/memory.h"
#include "passes/subgroup/capabilities.h"

namespace downshift::passes::poison {

Need need(const ir::Header& header, const Options& options) {
  const bool has_workgroups =
      header.outline.has_compute_entry_point || header.declares(spv::Capability::MeshShadingEXT);
  return options.checks.contains(Check::poison) &&
                 (has_workgroups || subgroup::declares_subgroups(header))
             ? Need::module
             : Need::nothing;
}

void run(Lowering& lowering) {
  lowering.run("poison_lanes", poison_lanes);
  lowering.run("poison_memory", poison_workgroup_memory);
}

}  // namespace downshift::passes::poison
