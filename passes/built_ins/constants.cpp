#include "passes/built_ins/constants.h"

#include "passes/ir/analysis/workgroup_size.h"
#include "passes/ir/builder/built_ins.h"
#include "passes/ir/error.h"

namespace downshift::passes::built_ins {

using ir::Change;

Change workgroup_size_constant(ir::Module& module, Lowering& lowering) {
  Change change = Change::unchanged;
  for (ir::EntryPoint& entry_point : module.entry_points) {
    if (!has_workgroups(entry_point) || has_literal_workgroup_size(module, entry_point)) {
      continue;
    }
    if (!known_workgroup_size(module, entry_point)) {
      lowering.settle_constants();
    }
    const std::optional<ir::WorkgroupSize> size = known_workgroup_size(module, entry_point);
    if (!size) {
      throw ir::Error("the workgroup size of entry point \"" + entry_point.name +
                      "\" cannot be computed; remove workgroup_size_constant from `passes`");
    }
    set_workgroup_size(module, entry_point, *size);
    change = Change::changed;
  }
  return change;
}

Change device_index_zero(ir::Module& module, Lowering& lowering) {
  if (!declares_built_in(module, spv::BuiltIn::DeviceIndex)) {
    return Change::unchanged;
  }
  if (const uint32_t gpus = lowering.options.target.gpu_count; gpus > 1) {
    lowering.note(OptIn::device_index_zero,
                  "DeviceIndex is kept, since the device has " + std::to_string(gpus) + " GPUs");
    return Change::unchanged;
  }
  module.header.withdraw(spv::Capability::DeviceGroup);
  module.header.withdraw("SPV_KHR_device_group");
  return replace_built_in(module, spv::BuiltIn::DeviceIndex,
                          [](ir::Builder& b) { return b.zero(b.sint()); });
}

}  // namespace downshift::passes::built_ins
