#include "passes/types/floats/floats.h"

namespace downshift::passes::types {

void lower_floats(Lowering& lowering, const Emulation& emulation) {
  lowering.run("float16", normalize_float_operands, emulation);
  lowering.run("float64", expand_double_formulas, emulation);
  lowering.run("float16", lower_float_conversions, emulation);
  lowering.run("float64", lower_float64, emulation);
  lowering.run("float16", lower_float16, emulation);
}

}  // namespace downshift::passes::types
