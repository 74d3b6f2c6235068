#include "passes/workgroup_memory/family.h"

#include "passes/ir/error.h"
#include "passes/subgroup/routes.h"
#include "passes/workgroup_memory/choice.h"
#include "passes/workgroup_memory/spill.h"

namespace downshift::passes::workgroup_memory {
namespace {

bool may_overflow(ir::Module& module, const Target& target) {
  return std::ranges::any_of(module.entry_points, [&](const ir::EntryPoint& entry_point) {
    return entry_point.model == spv::ExecutionModel::GLCompute &&
           declared_bytes(module, entry_point).value_or(UINT64_MAX) > target.max_workgroup_memory;
  });
}

}  // namespace

bool may_spill(const Options& options) {
  const bool adds_scratch = std::ranges::any_of(feature_names, [&](const NamedFeature& named) {
    return subgroup::needs_workgroup_memory(named.feature, options.target);
  });
  return !options.target.features.contains(Feature::workgroup_memory) ||
         may_record_findings(options) || adds_scratch;
}

Need need(const ir::Header& header, const Options& options) {
  const ir::Outline& outline = header.outline;
  return outline.has_compute_entry_point && outline.has_workgroup_memory && may_spill(options)
             ? Need::module
             : Need::nothing;
}

void run(Lowering& lowering) {
  ir::Module& module = lowering.module;
  const Target& target = lowering.options.target;
  if (!may_overflow(module, target)) {
    return;
  }
  if (module.entry_points.size() > 1) {
    lowering.require_stage();
  }
  lowering.settle_constants();
  if (!may_overflow(module, target)) {
    return;
  }
  if (!target.has_device_addresses) {
    throw ir::Error(
        "it needs " +
        std::to_string(declared_bytes(module, module.entry_points.front()).value_or(0)) +
        " bytes of workgroup memory once rewritten, and the driver has " +
        std::to_string(target.max_workgroup_memory) +
        ". Moving the rest to a buffer needs bufferDeviceAddress, on a device of one GPU");
  }
  lowering.run(name_of(Feature::workgroup_memory), spill, &lowering.memory, target);
}

}  // namespace downshift::passes::workgroup_memory
