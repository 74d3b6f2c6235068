#include "passes/built_ins/constants.h"

#include "passes/ir/analysis/workgroup_size.h"
#include "passes/ir/builder/built_ins.h"
#include "passes/ir/error.h"

namespace downshift::passes::built_ins {

using ir::Change;

namespace {

// With tile shading, the driver chooses the size.
bool declares_its_size(ir::EntryPoint& entry_point) {
  constexpr spv::ExecutionMode tile_shading_rate{4490};  // Older headers lack its name.
  return has_workgroups(entry_point) && entry_point.find_mode(tile_shading_rate) == nullptr;
}

bool holds_whole_quads(ir::EntryPoint& entry_point, ir::WorkgroupSize size) {
  if (entry_point.find_mode(spv::ExecutionMode::DerivativeGroupQuadsKHR) != nullptr) {
    return size[0] % 2 == 0 && size[1] % 2 == 0;
  }
  return entry_point.find_mode(spv::ExecutionMode::DerivativeGroupLinearKHR) == nullptr ||
         size[0] * size[1] * size[2] % 4 == 0;
}

}  // namespace

Change workgroup_size_constant(ir::Module& module, Lowering& lowering) {
  Change change = Change::unchanged;
  for (ir::EntryPoint& entry_point : module.entry_points) {
    if (!declares_its_size(entry_point) || has_literal_workgroup_size(module, entry_point)) {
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
    if (!holds_whole_quads(entry_point, *size)) {
      throw ir::Error("its specialization gives entry point \"" + entry_point.name +
                      "\" a workgroup that cannot be divided into the quads of its derivatives");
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
