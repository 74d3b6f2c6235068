// The operations that SPIR-V, GLSL.std.450 and Vulkan leave undefined for some operands.

#include <algorithm>
#include <cmath>

#include "passes/checks/hazards/floats.h"
#include "passes/checks/hazards/hazard.h"
#include "passes/ir/builder/glsl_instruction.h"
#include "passes/ir/constants.h"

namespace downshift::passes::checks {
namespace {

using Hazards = std::vector<Hazard>;

// An instruction, not a type, says whether an integer is signed.
Value read_as(ir::Signedness signedness, Builder& b, Id id) {
  const Value value = b.value(id);
  return bitcast(
      value, value.type().with_scalar(Type::integer(b.module(), value.type().width(), signedness)));
}

Value as_signed(Builder& b, Id id) {
  return read_as(ir::Signedness::is_signed, b, id);
}

Value as_unsigned(Builder& b, Id id) {
  return read_as(ir::Signedness::is_unsigned, b, id);
}

bool is_nonzero_constant(Module& module, Id id) {
  const Instruction& source = source_of(module, id);
  if (source.is(Op::OpConstantComposite, Op::OpCompositeConstruct)) {
    return std::ranges::all_of(source.operands, [&](ir::Operand part) {
      return known_integer(module, part.id()).value_or(0) != 0;
    });
  }
  return known_integer(module, source.result()).value_or(0) != 0;
}

// Whether the float is a square, a length or the like.
bool is_never_negative(Module& module, Id id, uint32_t depth = 4) {
  const Instruction& source = source_of(module, id);
  const auto operand = [&](size_t index) {
    return depth > 0 && is_never_negative(module, source.id(index), depth - 1);
  };
  switch (glsl_instruction(source).value_or(GLSLstd450Bad)) {
    case GLSLstd450FAbs:
    case GLSLstd450Length:
    case GLSLstd450Distance:
    case GLSLstd450Exp:
    case GLSLstd450Exp2:
      return true;
    case GLSLstd450FMax:
    case GLSLstd450NMax:
      return operand(2) || operand(3);
    case GLSLstd450FClamp:
    case GLSLstd450NClamp:
      return operand(3) && operand(4);
    default:
      break;
  }
  if (source.is(Op::OpFMul, Op::OpDot) &&
      &source_of(module, source.id(0)) == &source_of(module, source.id(1))) {
    return true;
  }
  if (source.is(Op::OpFAdd, Op::OpFMul)) {
    return operand(0) && operand(1);
  }
  return source.is(Op::OpConvertUToF) ||
         is_constant_where(module, id, [](double x) { return x >= 0; });
}

Hazards shift_hazards(const Instruction& shift, const Ranges& ranges) {
  const uint32_t width = Type(shift.module(), shift.type).width();
  const Id count = shift.id(1);
  if (ranges.maximum(count, shift) < width) {
    return {};
  }
  return {{{"shifts a {number}-bit value by {0}",
            "Mask the count, or select another value where it reaches the width."},
           [=](Builder& b) { return as_unsigned(b, count) >= width; },
           count,
           type_of(shift.module(), count).is_signed() ? NumberKind::signed_integer
                                                      : NumberKind::unsigned_integer,
           width}};
}

Hazards division_hazards(const Instruction& division, const Ranges& ranges, const Target& target) {
  const Id dividend = division.id(0);
  const Id divisor = division.id(1);
  const bool is_signed = !division.is(Op::OpUDiv, Op::OpUMod);
  Hazards hazards;
  if (!is_nonzero_constant(division.module(), divisor)) {
    hazards.push_back({{"divides {0} by zero", "Test the divisor first."},
                       [=](Builder& b) { return b.value(divisor) == 0; },
                       dividend,
                       is_signed ? NumberKind::signed_integer : NumberKind::unsigned_integer});
  }
  const auto may_be_negative = [&](Id id) {
    return is_signed && !ranges.is_non_negative(id, division);
  };
  if (!division.is(Op::OpSDiv) && !target.has_signed_remainder) {
    for (const Id operand : {dividend, divisor}) {
      if (may_be_negative(operand)) {
        hazards.push_back({{"takes a remainder with the negative operand {0}",
                            "Write a - a / b * b, or enable maintenance8."},
                           [=](Builder& b) { return as_signed(b, operand) < 0; },
                           operand,
                           NumberKind::signed_integer});
      }
    }
  } else if (may_be_negative(dividend) && may_be_negative(divisor)) {
    hazards.push_back(
        {{"divides the most negative integer by -1", "Test for that pair first."}, [=](Builder& b) {
           const Value x = b.value(dividend);
           const Value is_least = x == uint64_t{1} << (x.type().width() - 1);
           return is_least && b.value(divisor) == -1;
         }});
  }
  return hazards;
}

Hazards conversion_hazards(const Instruction& conversion) {
  Module& module = conversion.module();
  const Id operand = conversion.id(0);
  if (!is_ieee_float(type_of(module, operand))) {
    return {};
  }
  const uint32_t width = Type(module, conversion.type).width();
  const bool is_signed = conversion.is(Op::OpConvertFToS);
  const double end = std::ldexp(1, static_cast<int>(is_signed ? width - 1 : width));
  const auto numbers = known_floats(module, operand);
  if (numbers && std::ranges::all_of(*numbers, [&](double x) { return x >= 0 && x < end; })) {
    return {};
  }
  const auto does_not_fit = [=](Builder& b) {
    // Halves are compared as floats, which can hold the limits.
    const Type type = b.value(operand).type();
    const Value x =
        convert(b.value(operand), type.with_scalar(b.floating(std::max(type.width(), 32U))));
    const Value is_too_low = is_signed ? glsl(GLSLstd450Trunc, {x}) < -end : x <= -1;
    const Value is_too_high = x >= end;
    return is_too_low || is_too_high || Magnitude(x).is_nan();
  };
  return {{{is_signed ? "converts {0} to a {number}-bit signed integer, which cannot hold it"
                      : "converts {0} to a {number}-bit unsigned integer, which cannot hold it",
            "Clamp the float to the integer's range first."},
           does_not_fit,
           operand,
           NumberKind::floating,
           width}};
}

Hazards bit_field_hazards(const Instruction& field, const Ranges& ranges) {
  const uint32_t width = Type(field.module(), field.type).width();
  const Id offset = field.id(field.operands.size() - 2);
  const Id count = field.id(field.operands.size() - 1);
  if (const uint64_t most = ranges.maximum(offset, field);
      most <= width && ranges.maximum(count, field) <= width - most) {
    return {};
  }
  return {{{"names a bit field at offset {0} that ends past {number} bits",
            "Keep the offset plus the count within the width."},
           [=](Builder& b) {
             const Value first = min(to_index(b.value(offset)), width + 1);
             return first + min(to_index(b.value(count)), width + 1) > width;
           },
           offset,
           NumberKind::unsigned_integer,
           width}};
}

// A function that is undefined for some values of its first argument, `x`, and its second, `y`.
struct Domain {
  GLSLstd450 function;
  std::string_view what;
  Value (*is_outside)(Value x, Value y);
  bool (*is_inside)(double x);  // Whatever `y` is.
};

Value is_beyond_one(Value x, Value /*y*/) {
  return glsl(GLSLstd450FAbs, {x}) > 1;
}

Value is_not_positive(Value x, Value /*y*/) {
  return x <= 0;
}

bool is_positive(double x) {
  return x > 0;
}

bool is_within_one(double x) {
  return std::abs(x) < 1;
}

constexpr auto domains = std::to_array<Domain>({
    {GLSLstd450Sqrt, "takes sqrt of {0}", [](Value x, Value) { return x < 0; }, is_positive},
    {GLSLstd450InverseSqrt, "takes inversesqrt of {0}", is_not_positive, is_positive},
    {GLSLstd450Log, "takes log of {0}", is_not_positive, is_positive},
    {GLSLstd450Log2, "takes log2 of {0}", is_not_positive, is_positive},
    {GLSLstd450Asin, "takes asin of {0}", is_beyond_one, is_within_one},
    {GLSLstd450Acos, "takes acos of {0}", is_beyond_one, is_within_one},
    {GLSLstd450Acosh, "takes acosh of {0}", [](Value x, Value) { return x < 1; },
     [](double x) { return x >= 1; }},
    {GLSLstd450Atanh, "takes atanh of {0}",
     [](Value x, Value) { return glsl(GLSLstd450FAbs, {x}) >= 1; }, is_within_one},
    {GLSLstd450Pow, "takes pow of the negative base {0}", [](Value x, Value) { return x < 0; },
     is_positive},
    {GLSLstd450Pow, "takes pow of 0 with an exponent that is not positive",
     [](Value x, Value y) {
       const Value is_zero = x == 0;
       return is_zero && y <= 0;
     },
     is_positive},
    {GLSLstd450Atan2, "takes atan of 0 over 0",
     [](Value x, Value y) {
       const Value is_zero = x == 0;
       return is_zero && y == 0;
     },
     [](double x) { return x != 0; }},
});

Hazards domain_hazards(const Instruction& call, GLSLstd450 function) {
  Module& module = call.module();
  Hazards hazards;
  for (const Domain& domain : domains) {
    if (domain.function != function || is_constant_where(module, call.id(2), domain.is_inside)) {
      continue;
    }
    const Id x = call.id(2);
    const Id y = call.operands.back().id();
    const bool is_safe_at_zero =
        function == GLSLstd450Sqrt ||
        (function == GLSLstd450Pow && is_constant_where(module, y, is_positive));
    if (!is_safe_at_zero || !is_never_negative(module, x)) {
      hazards.push_back(
          {{domain.what, "Clamp or test the argument: the function is undefined there."},
           [=](Builder& b) { return domain.is_outside(b.value(x), b.value(y)); },
           x});
    }
  }
  return hazards;
}

bool are_constants_in_order(Module& module, Id low, Id high) {
  const auto lows = known_floats(module, low);
  const auto highs = known_floats(module, high);
  return lows && highs && std::ranges::max(*lows) < std::ranges::min(*highs);
}

Hazards clamp_hazards(const Instruction& clamp, GLSLstd450 function, const Ranges& ranges) {
  Module& module = clamp.module();
  const Id low = clamp.id(3);
  const Id high = clamp.id(4);
  const Wording wording = {"clamps with a minimum of {0}, which is above the maximum",
                           "Write min(max(x, low), high), whose result is defined."};
  if (function == GLSLstd450FClamp || function == GLSLstd450NClamp) {
    const auto is_reversed = [=](Builder& b) { return b.value(low) > b.value(high); };
    return are_constants_in_order(module, low, high) ? Hazards{}
                                                     : Hazards{{wording, is_reversed, low}};
  }
  const bool is_signed = function == GLSLstd450SClamp;
  const bool is_in_order = ranges.maximum(low, clamp) <= known_integer(module, high).value_or(0) &&
                           (!is_signed || ranges.is_non_negative(high, clamp));
  const auto is_reversed = [=](Builder& b) {
    const auto read = is_signed ? as_signed : as_unsigned;
    const Value minimum = read(b, low);
    return minimum > read(b, high);
  };
  const NumberKind kind = is_signed ? NumberKind::signed_integer : NumberKind::unsigned_integer;
  return is_in_order ? Hazards{} : Hazards{{wording, is_reversed, low, kind}};
}

Hazards function_hazards(const Instruction& call, GLSLstd450 function, const Ranges& ranges) {
  switch (function) {
    case GLSLstd450FClamp:
    case GLSLstd450NClamp:
    case GLSLstd450SClamp:
    case GLSLstd450UClamp:
      return clamp_hazards(call, function, ranges);
    case GLSLstd450SmoothStep:
      if (are_constants_in_order(call.module(), call.id(2), call.id(3))) {
        return {};
      }
      return {{{"takes smoothstep from the edge {0}, which is not below the other",
                "Put the edges in order, and take the result from 1."},
               [&](Builder& b) { return b.value(call.id(2)) >= b.value(call.id(3)); },
               call.id(2)}};
    case GLSLstd450Ldexp: {
      const uint32_t width = Type(call.module(), call.type).width();
      const int most = width == 16 ? 16 : 128 << (width == 64 ? 3 : 0);
      return {{{"takes ldexp with the exponent {0}", "Clamp the exponent."},
               [&call, most](Builder& b) { return as_signed(b, call.id(3)) > most; },
               call.id(3),
               NumberKind::signed_integer}};
    }
    default:
      return domain_hazards(call, function);
  }
}

}  // namespace

Hazards operation_hazards(const Instruction& instruction, const Ranges& ranges,
                          const Target& target) {
  Module& module = instruction.module();
  if (instruction.type == Id::none) {
    return {};
  }
  if (const Type type(module, instruction.type); !type.is_integer() && !is_ieee_float(type)) {
    return {};
  }
  switch (instruction.opcode) {
    case Op::OpShiftLeftLogical:
    case Op::OpShiftRightLogical:
    case Op::OpShiftRightArithmetic:
      return shift_hazards(instruction, ranges);
    case Op::OpUDiv:
    case Op::OpSDiv:
    case Op::OpUMod:
    case Op::OpSMod:
    case Op::OpSRem:
      return division_hazards(instruction, ranges, target);
    case Op::OpFMod:
    case Op::OpFRem:
      if (is_constant_where(module, instruction.id(1), [](double y) { return y != 0; })) {
        return {};
      }
      return {{{"takes the remainder of {0} by zero", "Test the divisor first."},
               [&](Builder& b) { return b.value(instruction.id(1)) == 0; },
               instruction.id(0)}};
    case Op::OpConvertFToU:
    case Op::OpConvertFToS:
      return conversion_hazards(instruction);
    case Op::OpBitFieldInsert:
    case Op::OpBitFieldUExtract:
    case Op::OpBitFieldSExtract:
      return bit_field_hazards(instruction, ranges);
    default: {
      const auto function = glsl_instruction(instruction);
      return function ? function_hazards(instruction, *function, ranges) : Hazards{};
    }
  }
}

}  // namespace downshift::passes::checks
