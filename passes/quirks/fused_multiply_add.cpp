#include "passes/quirks/fused_multiply_add.h"

#include <algorithm>
#include <limits>

#include "passes/ir/analysis/float_controls.h"
#include "passes/ir/builder/glsl_instruction.h"
#include "passes/quirks/float_rules.h"
#include "passes/quirks/mediump.h"

namespace downshift::passes::quirks {
namespace {

using ir::Builder;
using ir::glsl;
using ir::precise;
using ir::Value;

// The product of two halves is exact as a float.
Value fuse_halves(Builder& b, Value x, Value y, Value addend) {
  const ir::Type wide = x.type().with_scalar(b.floating());
  const Value wide_x = convert(x, wide);
  const Value product = precise(wide_x * convert(y, wide));
  return convert(precise(product + convert(addend, wide)), x.type());
}

// Dekker's product: the upper twelve digits of two floats multiply exactly, which gives what the
// rounded product lacks. Adding that last is exact where the sum cancels, and elsewhere stays
// within what Vulkan allows a product and a sum.
Value fuse_floats(Builder& b, Value x, Value y, Value addend) {
  const auto upper_digits = [&](Value value) {
    return bitcast(bitcast(value, x.type().with_scalar(b.uint())) & ~0xFFFU, x.type());
  };
  const Value upper_x = upper_digits(x);
  const Value upper_y = upper_digits(y);
  const Value product = precise(x * y);
  const Value upper_error = precise(precise(upper_x * upper_y) - product);
  const Value by_lower_y = precise(upper_x * precise(y - upper_y));
  const Value by_lower_x = precise(precise(x - upper_x) * y);
  const Value error = precise(upper_error + precise(by_lower_y + by_lower_x));

  const Value sum = precise(product + addend);
  const Value magnitude = glsl(GLSLstd450FAbs, {product});
  const Value is_finite = magnitude <= std::numeric_limits<float>::max();
  // Below these, a lower half or a term of the error is subnormal, and the driver may flush it.
  const Value has_normal_terms = glsl(GLSLstd450FAbs, {x}) >= 0x1p-100 &&
                                 glsl(GLSLstd450FAbs, {y}) >= 0x1p-100 && magnitude >= 0x1p-76;
  return select(is_finite && has_normal_terms, precise(sum + error), sum);
}

// The formulas hold only under the default rounding, and do not keep the sign of a zero.
bool may_fuse_in_software(const ir::Instruction& fma, uint32_t width) {
  using spv::ExecutionMode;
  const Freedoms freedoms = freedoms_of(fma, width);
  return freedoms.may_fuse && freedoms.ignores_special_values &&
         std::ranges::none_of(
             std::array{ExecutionMode::RoundingModeRTE, ExecutionMode::RoundingModeRTZ,
                        ExecutionMode::DenormPreserve},
             [&](ExecutionMode mode) { return has_float_mode(fma, mode, width); });
}

}  // namespace

ir::Change fuse_in_software(ir::Module& module, const QuirkOptions& options) {
  return ir::rewrite(module, [&](Builder& b, const ir::Instruction& fma) -> std::optional<Value> {
    if (ir::glsl_instruction(fma) != GLSLstd450Fma || is_left_to_mediump(fma, options)) {
      return std::nullopt;
    }
    const uint32_t width = float_width(ir::Type(module, fma.type));
    if ((width != 16 && width != 32) || !may_fuse_in_software(fma, width)) {
      return std::nullopt;
    }
    return b.call("fma", {b.value(fma.id(2)), b.value(fma.id(3)), b.value(fma.id(4))},
                  width == 16 ? fuse_halves : fuse_floats);
  });
}

}  // namespace downshift::passes::quirks
