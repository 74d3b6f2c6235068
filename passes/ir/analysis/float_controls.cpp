#include "passes/ir/analysis/float_controls.h"

#include <algorithm>

#include "passes/ir/decorations.h"

namespace downshift::ir {

void make_precise(Module& module, EntryPoint& entry_point, Id result) {
  const Decorations decorations(module, result);
  // NoContraction is not allowed beside this mode.
  if (entry_point.find_mode(spv::ExecutionMode::FPFastMathDefault)) {
    decorations.add(spv::Decoration::FPFastMathMode, {spv::FPFastMathModeMask::MaskNone});
  } else {
    decorations.add(spv::Decoration::NoContraction);
  }
}

Value precise(Value value) {
  make_precise(value.builder().module(), value.builder().entry_point(), value.id());
  return value;
}

bool rounds_toward_zero(const EntryPoint& entry_point, uint32_t width) {
  return std::ranges::any_of(entry_point.modes, [&](const ExecutionMode& mode) {
    return mode.mode == spv::ExecutionMode::RoundingModeRTZ && !mode.operands.empty() &&
           mode.operands.front().word() == width;
  });
}

}  // namespace downshift::ir
