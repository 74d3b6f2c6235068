#include "passes/types/floats/floats.h"

namespace downshift::passes::types {

void lower_floats(Module& module, const Emulation& emulation) {
  lower_float_controls(module, emulation);
  normalize_float_operands(module, emulation);
  expand_double_formulas(module, emulation);
  lower_float_conversions(module, emulation);
  lower_float64(module, emulation);
  lower_float16(module, emulation);
}

}  // namespace downshift::passes::types
