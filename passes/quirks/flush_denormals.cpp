#include "passes/quirks/flush_denormals.h"

#include <algorithm>
#include <cmath>

#include "passes/ir/builder/glsl_instruction.h"
#include "passes/ir/constants.h"
#include "passes/quirks/float_rules.h"
#include "passes/quirks/mediump.h"
#include "passes/quirks/narrowing.h"

namespace downshift::passes::quirks {
namespace {

using ir::glsl;
using ir::Instruction;
using ir::Type;
using ir::Value;
using spv::Op;

double smallest_normal(uint32_t width) {
  return width == 16 ? 0x1p-14 : 0x1p-126;
}

// Where an instruction turns other floats into halves, or halves into other floats. Such halves
// are flushed on the wide side, since the shader may have no arithmetic on the narrow one.
enum class HalfSide { neither, operand, result };

HalfSide half_side_of(const Instruction& instruction) {
  ir::Module& module = instruction.module();
  if (instruction.is(Op::OpFConvert)) {
    const uint32_t from = float_width(type_of(module, instruction.id(0)));
    const uint32_t to = float_width(Type(module, instruction.type));
    if (from == 16 && to > 16) {
      return HalfSide::operand;
    }
    return to == 16 && from > 16 ? HalfSide::result : HalfSide::neither;
  }
  const auto function = ir::glsl_instruction(instruction);
  if (function == GLSLstd450UnpackHalf2x16) {
    return HalfSide::operand;
  }
  return function == GLSLstd450PackHalf2x16 ? HalfSide::result : HalfSide::neither;
}

// The widths of the IEEE floats that it takes and gives.
std::vector<uint32_t> float_widths_in(const Instruction& instruction) {
  ir::Module& module = instruction.module();
  std::vector<uint32_t> widths = {float_width(Type(module, instruction.type))};
  for (const ir::Operand operand : instruction.operands) {
    if (operand.is_id() && module.definition(operand.id()).type != ir::Id::none) {
      widths.push_back(float_width(type_of(module, operand.id())));
    }
  }
  return widths;
}

bool must_preserve(const Instruction& instruction) {
  return std::ranges::any_of(float_widths_in(instruction), [&](uint32_t width) {
    return has_float_mode(instruction, spv::ExecutionMode::DenormPreserve, width);
  });
}

// A zero of the same sign for each component that would be subnormal in a float of `width` bits.
Value flush_subnormals(Value x, uint32_t width) {
  if (x.type().width() != 32) {
    const Value is_tiny = glsl(GLSLstd450FAbs, {x}) < smallest_normal(width);
    // A zero stays as it is: the shader may have asked for its sign only at another width.
    return select(is_tiny && x != 0, x * 0, x);
  }
  // On the bits, which keeps the sign whatever the driver thinks of -0.
  constexpr uint32_t sign = 0x80000000;
  constexpr uint32_t exponent = 0x7F800000;
  const Value bits = bitcast(x, x.type().with_scalar(x.builder().uint()));
  const Value is_tiny = (bits & exponent) < ir::float_to_bits(smallest_normal(width), 32);
  return bitcast(select(is_tiny, bits & sign, bits), x.type());
}

Value call_flush(Value x, uint32_t width) {
  return x.builder().call({"flush_subnormals", width}, {x},
                          [&](ir::Builder&, Value y) { return flush_subnormals(y, width); });
}

class NormalFloats final : public NumberFormat {
 public:
  explicit NormalFloats(const QuirkOptions& options) : options_(options) {}

  bool applies_to(Type scalar) const override {
    const uint32_t width = float_width(scalar);
    return width == 32 || (width == 16 && !options_.keeps_subnormal_halves);
  }

  bool contains(Type scalar, uint64_t bits) const override {
    const double magnitude = std::abs(ir::bits_to_float(bits, scalar.width()));
    return magnitude == 0 || magnitude >= smallest_normal(scalar.width());
  }

  Treatment treatment_of(const Instruction& instruction) const override {
    if (!computes_with_floats(instruction) || must_preserve(instruction) ||
        is_left_to_mediump(instruction, options_)) {
      return {};
    }
    // A conversion may have an 8-bit float on one side, whose subnormals Vulkan preserves.
    if (instruction.is(Op::OpFConvert)) {
      const bool is_between_wide = std::ranges::min(float_widths_in(instruction)) >= 32;
      return {.operands = is_between_wide, .result = is_between_wide};
    }
    const bool is_from_integer = instruction.is(Op::OpConvertSToF, Op::OpConvertUToF);
    const bool is_to_integer = instruction.is(Op::OpConvertFToS, Op::OpConvertFToU);
    const bool is_moot =
        is_from_integer || is_to_integer || half_side_of(instruction) != HalfSide::neither;
    return {.operands = !is_moot, .result = !is_moot};
  }

  Value narrow(Value value, const Instruction& /*instruction*/) const override {
    return call_flush(value, value.type().width());
  }

 private:
  const QuirkOptions& options_;
};

ir::Change flush_converted_halves(ir::Module& module) {
  ir::Change change = ir::Change::unchanged;
  const auto flush = [](Value wide) { return call_flush(wide, 16); };
  for_each_instruction(module, [&](Instruction& instruction) {
    const HalfSide side = half_side_of(instruction);
    if (side == HalfSide::neither || must_preserve(instruction) ||
        has_float_mode(instruction, spv::ExecutionMode::DenormPreserve, 16)) {
      return;
    }
    if (side == HalfSide::operand) {
      adjust_result(instruction, flush);
    } else {
      adjust_operand(instruction, instruction.operands.size() - 1, flush);
    }
    change = ir::Change::changed;
  });
  return change;
}

}  // namespace

ir::Change flush_denormals(ir::Module& module, const QuirkOptions& options) {
  const ir::Change change = narrow_values(module, NormalFloats(options));
  return options.keeps_subnormal_halves ? change : change | flush_converted_halves(module);
}

}  // namespace downshift::passes::quirks
