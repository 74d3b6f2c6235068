#include "passes/poison/family.h"

#include "passes/poison/memory.h"
#include "passes/poison/values.h"

namespace downshift::passes::poison {

Need need(const ir::Header& /*header*/, const Options& options) {
  return options.checks.contains(Check::poison) ? Need::module : Need::nothing;
}

void run(Lowering& lowering) {
  lowering.run("poison_operations", poison_operations, lowering.options.target);
  lowering.run("poison_lanes", poison_lane_reads);
  lowering.run("poison_variables", poison_variables);
  lowering.run("poison_memory", poison_workgroup_memory);
}

}  // namespace downshift::passes::poison
