// Results that are right on a desktop GPU only because it gives more than Vulkan promises.

#include <algorithm>
#include <cmath>

#include "passes/checks/hazards/floats.h"
#include "passes/checks/hazards/hazard.h"
#include "passes/ir/builder/glsl_instruction.h"
#include "passes/ir/decorations.h"
#include "passes/quirks/float_rules.h"

namespace downshift::passes::checks {
namespace {

using Hazards = std::vector<Hazard>;

bool is_relaxed(const Instruction& instruction) {
  return ir::Decorations(instruction.module(), instruction.result())
      .has(spv::Decoration::RelaxedPrecision);
}

GLSLstd450 function_of(const Instruction& instruction) {
  return glsl_instruction(instruction).value_or(GLSLstd450Bad);
}

bool is_one_of(GLSLstd450 function, std::initializer_list<GLSLstd450> functions) {
  return std::ranges::find(functions, function) != functions.end();
}

bool is_float_comparison(const Instruction& instruction) {
  return instruction.opcode >= Op::OpFOrdEqual &&
         instruction.opcode <= Op::OpFUnordGreaterThanEqual;
}

// The operands that are floats and might be anything.
std::vector<Id> unknown_floats(const Instruction& instruction) {
  Module& module = instruction.module();
  std::vector<Id> floats;
  for (const ir::Operand operand :
       instruction.operands_from(instruction.is(Op::OpExtInst) ? 2 : 0)) {
    if (is_ieee_float(type_of(module, operand.id())) && !known_floats(module, operand.id()) &&
        !source_of(module, operand.id()).is(Op::OpConvertUToF, Op::OpConvertSToF) &&
        std::ranges::find(floats, operand.id()) == floats.end()) {
      floats.push_back(operand.id());
    }
  }
  return floats;
}

// Whether the result is made of operands that are mediump themselves, and so already checked.
bool only_moves_relaxed_values(const Instruction& instruction) {
  Module& module = instruction.module();
  return instruction.is(Op::OpCopyObject, Op::OpCompositeExtract, Op::OpCompositeConstruct,
                        Op::OpCompositeInsert, Op::OpVectorShuffle, Op::OpFNegate) &&
         std::ranges::all_of(instruction.operands, [&](ir::Operand operand) {
           return !operand.is_id() || is_relaxed(module.definition(operand.id())) ||
                  is_constant_where(module, operand.id(),
                                    [](double x) { return std::abs(x) < 65520; });
         });
}

void add_mediump_range(Hazards& hazards, const Instruction& instruction) {
  const Type type(instruction.module(), instruction.type);
  if (!is_relaxed(instruction) || type.is_bool() || type.width() != 32 ||
      instruction.is(Op::OpPhi, Op::OpUndef) || only_moves_relaxed_values(instruction)) {
    return;
  }
  const Id result = instruction.result();
  const Wording wording = {"has the mediump value {0}, which is outside 16-bit range",
                           "Make it highp, or scale it down."};
  if (type.is_float()) {
    // From 65520 up, a half is infinite. A value that is infinite already loses nothing.
    hazards.push_back(
        {wording,
         [=](Builder& b) { return Magnitude(b.value(result)).is_between(65519, INFINITY); },
         result});
    return;
  }
  // An unsigned number may wrap a little below zero, as `lane - 1` does: glslang makes that
  // mediump.
  const auto is_outside = [=](Builder& b) {
    const Value bits = bitcast(b.value(result), type.with_scalar(b.uint()));
    return bits + 0x8000 > (type.is_signed() ? 0xFFFF : 0x17FFF);
  };
  hazards.push_back({wording, is_outside, result,
                     type.is_signed() ? NumberKind::signed_integer : NumberKind::unsigned_integer});
}

void add_nan_tests(Hazards& hazards, const Instruction& instruction) {
  const bool chooses = is_one_of(function_of(instruction),
                                 {GLSLstd450FMin, GLSLstd450FMax, GLSLstd450FClamp, GLSLstd450NMin,
                                  GLSLstd450NMax, GLSLstd450NClamp, GLSLstd450Step});
  if (!chooses && !is_float_comparison(instruction) && !instruction.is(Op::OpIsNan, Op::OpIsInf)) {
    return;
  }
  constexpr std::string_view advice =
      "Avoid making it, test its bits, or ask for SignedZeroInfNanPreserve.";
  for (const Id x : unknown_floats(instruction)) {
    const uint32_t width = type_of(instruction.module(), x).width();
    if (!quirks::freedoms_of(instruction, width).ignores_special_values) {
      continue;
    }
    if (instruction.is(Op::OpIsInf)) {
      hazards.push_back({{"tests {0}, which a driver may assume is finite", advice},
                         [=](Builder& b) { return Magnitude(b.value(x)).is_not_finite(); },
                         x});
    } else {
      hazards.push_back(
          {{chooses ? "takes a minimum, maximum or step of NaN, which need not survive"
                    : "tests a NaN, which a driver may assume is a number",
            advice},
           [=](Builder& b) { return Magnitude(b.value(x)).is_nan(); }});
    }
  }
}

struct FloatFormat {
  double least_normal;
  double unit_in_last_place;  // Of 1.
};

FloatFormat format_of(uint32_t width) {
  if (width == 16) {
    return {0x1p-14, 0x1p-10};
  }
  return width == 32 ? FloatFormat{0x1p-126, 0x1p-23} : FloatFormat{0x1p-1022, 0x1p-52};
}

// A half that is widened may be flushed on the way.
uint32_t narrowest_width(Module& module, Id id) {
  const Instruction& source = source_of(module, id);
  const uint32_t width = type_of(module, id).width();
  return source.is(Op::OpFConvert) && is_ieee_float(type_of(module, source.id(0)))
             ? std::min(width, type_of(module, source.id(0)).width())
             : width;
}

// Flushing a subnormal changes it by next to nothing, and sums absorb that. So only an operation
// that magnifies it or tells it from zero counts.
void add_subnormal_uses(Hazards& hazards, const Instruction& instruction) {
  Module& module = instruction.module();
  const bool is_steep =
      is_one_of(function_of(instruction),
                {GLSLstd450Log, GLSLstd450Log2, GLSLstd450InverseSqrt, GLSLstd450FSign});
  const bool is_product = instruction.is(Op::OpFMul, Op::OpVectorTimesScalar);
  const bool is_comparison = is_float_comparison(instruction);
  if (!is_steep && !is_product && !is_comparison && !instruction.is(Op::OpFDiv)) {
    return;
  }
  for (const Id x : unknown_floats(instruction)) {
    const uint32_t width = narrowest_width(module, x);
    const Id other = is_steep ? x : instruction.id(instruction.id(0) == x ? 1 : 0);
    const bool is_divisor = instruction.is(Op::OpFDiv) && instruction.id(1) == x;
    const bool is_scaled = !is_steep && !is_comparison && !is_divisor;
    // Wider floats are rarely subnormal by accident, so only a constant factor is worth the test.
    const bool may_magnify =
        width == 16 || is_constant_where(
                           module, other,
                           is_product ? +[](double y) { return std::abs(y) >= 0x1p23; }
                                      : +[](double y) { return std::abs(y) <= 0x1p-23; });
    if (quirks::has_float_mode(instruction, spv::ExecutionMode::DenormPreserve, width) ||
        quirks::has_float_mode(instruction, spv::ExecutionMode::DenormFlushToZero, width) ||
        (is_scaled && !may_magnify) ||
        (is_comparison && !is_constant_where(module, other, [](double y) { return y == 0; }))) {
      continue;
    }
    const auto matters = [=, result = instruction.result()](Builder& b) {
      const auto [least_normal, unit] = format_of(width);
      const Value is_subnormal = Magnitude(b.value(x)).is_between(0, least_normal);
      return is_scaled ? Magnitude(b.value(result)).exceeds(least_normal / unit) && is_subnormal
                       : is_subnormal;
    };
    hazards.push_back({{"depends on the {number}-bit subnormal {0}, which may be flushed to zero",
                        "Keep the value in the normal range, or ask for DenormPreserve."},
                       matters,
                       x,
                       NumberKind::floating,
                       width});
  }
}

// Vulkan promises sine and cosine only from -pi to pi. Hardware scales the angle to turns first, so
// its error grows with the angle, and passes the promised one at about these limits. Tanh may be a
// quotient of exponentials, which overflow long after it has reached 1.
void add_function_range(Hazards& hazards, const Instruction& call) {
  const GLSLstd450 function = function_of(call);
  const bool is_periodic = is_one_of(function, {GLSLstd450Sin, GLSLstd450Cos, GLSLstd450Tan});
  if (!is_periodic && function != GLSLstd450Tanh) {
    return;
  }
  const bool is_half = Type(call.module(), call.type).width() == 16;
  Wording wording = {"takes tanh of {0}, whose exponentials may overflow to NaN",
                     "Clamp the argument to -10..10."};
  double limit = is_half || is_relaxed(call) ? 11 : 44;
  if (is_periodic) {
    wording = {"takes the sine, cosine or tangent of {0}, far outside the promised -pi..pi",
               "Reduce the angle first."};
    limit = is_half ? 8 : 32;
  }
  const Id x = call.id(2);
  const auto numbers = known_floats(call.module(), x);
  if (!numbers ||
      std::ranges::any_of(*numbers, [&](double one) { return std::abs(one) > limit; })) {
    hazards.push_back(
        {wording, [=](Builder& b) { return Magnitude(b.value(x)).exceeds(limit); }, x});
  }
}

}  // namespace

Hazards precision_hazards(const Instruction& instruction) {
  Hazards hazards;
  if (instruction.type == Id::none) {
    return hazards;
  }
  const Type type(instruction.module(), instruction.type);
  if (type.is_bool() || type.is_integer() || is_ieee_float(type)) {
    add_nan_tests(hazards, instruction);
    add_subnormal_uses(hazards, instruction);
    add_function_range(hazards, instruction);
    add_mediump_range(hazards, instruction);
  }
  return hazards;
}

}  // namespace downshift::passes::checks
