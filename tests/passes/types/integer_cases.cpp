#include "tests/passes/types/integer_cases.h"

#include <algorithm>
#include <bit>

namespace downshift::test {
namespace {

using In = const IntegerOperands&;
using Cases = std::vector<IntegerCase>;
__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

template <typename Model>
IntegerCase of(const std::string& assembly, Model model) {
  return {assembly, [model](In x) { return static_cast<uint64_t>(model(x)); }};
}

template <typename Model>
IntegerCase plain(const std::string& opcode, const std::string& operands, Model model) {
  return of("%@r = " + opcode + " %T " + operands, model);
}

template <typename Model>
IntegerCase extended(const std::string& call, Model model) {
  return plain("OpExtInst", "%glsl " + call, model);
}

// These instructions take only types without a sign.
template <typename Model>
IntegerCase without_sign(const std::string& opcode, Model model) {
  return of("%@x = OpBitcast %U %a\n%@y = OpBitcast %U %divisor\n%@z = " + opcode +
                " %U %@x %@y\n%@r = OpBitcast %T %@z",
            model);
}

template <typename Model>
IntegerCase second_result(const std::string& opcode, Model model) {
  return of("%@x = OpBitcast %U %a\n%@y = OpBitcast %U %b\n%@z = " + opcode +
                " %Pair %@x %@y\n%@w = OpCompositeExtract %U %@z 1\n%@r = OpBitcast %T %@w",
            model);
}

template <typename Relation>
void add_comparisons(Cases& cases, const std::string& name, Relation relation) {
  const std::string choice = " %B %a %b\n%@r = OpSelect %T %@x %c %divisor";
  cases.push_back(
      of("%@x = OpU" + name + choice, [=](In x) { return relation(x.a, x.b) ? x.c : x.divisor; }));
  cases.push_back(of("%@x = OpS" + name + choice, [=](In x) {
    return relation(x.with_sign(x.a), x.with_sign(x.b)) ? x.c : x.divisor;
  }));
}

// To the other width and back, with something there that shows the bits that were added.
void add_conversions(Cases& cases, uint32_t other) {
  const std::string bits = std::to_string(other);
  const auto top_half = [other](uint64_t value) {
    return static_cast<int64_t>(value << (64 - other)) >> (64 - other / 2);
  };
  cases.push_back(of("%@x = OpSConvert %I" + bits + " %a\n%@y = OpShiftRightArithmetic %I" + bits +
                         " %@x %half" + bits + "\n%@r = OpSConvert %T %@y",
                     [=](In x) { return top_half(static_cast<uint64_t>(x.with_sign(x.a))); }));
  cases.push_back(of("%@x = OpUConvert %U" + bits + " %a\n%@y = OpNot %U" + bits +
                         " %@x\n%@z = OpShiftRightLogical %U" + bits + " %@y %half" + bits +
                         "\n%@w = OpUConvert %U %@z\n%@r = OpBitcast %T %@w",
                     [=](In x) { return (~x.a << (64 - other)) >> (64 - other / 2); }));
}

uint64_t field_mask(In x) {
  return x.count == 64 ? ~uint64_t{0} : (uint64_t{1} << x.count) - 1;
}

}  // namespace

Cases arithmetic_integer_cases(uint32_t width) {
  Cases cases = {
      plain("OpIAdd", "%a %b", [](In x) { return x.a + x.b; }),
      plain("OpISub", "%a %b", [](In x) { return x.a - x.b; }),
      plain("OpIMul", "%a %b", [](In x) { return x.a * x.b; }),
      plain("OpIMul", "%a %four", [](In x) { return x.a * 4; }),
      plain("OpSNegate", "%a", [](In x) { return 0 - x.a; }),
      plain("OpNot", "%a", [](In x) { return ~x.a; }),
      plain("OpBitwiseAnd", "%a %b", [](In x) { return x.a & x.b; }),
      plain("OpBitwiseOr", "%a %b", [](In x) { return x.a | x.b; }),
      plain("OpBitwiseXor", "%a %b", [](In x) { return x.a ^ x.b; }),
      plain("OpShiftLeftLogical", "%a %shift", [](In x) { return x.a << x.shift; }),
      plain("OpShiftRightLogical", "%a %shift", [](In x) { return x.a >> x.shift; }),
      plain("OpShiftRightArithmetic", "%a %shift",
            [](In x) { return x.with_sign(x.a) >> x.shift; }),
      plain("OpShiftLeftLogical", "%a %four", [](In x) { return x.a << 4; }),
      plain("OpShiftLeftLogical", "%a %most", [](In x) { return x.a << (x.width - 3); }),
      plain("OpShiftRightLogical", "%a %most", [](In x) { return x.a >> (x.width - 3); }),
      plain("OpShiftRightArithmetic", "%a %four", [](In x) { return x.with_sign(x.a) >> 4; }),
      plain("OpSDiv", "%a %divisor",
            [](In x) { return x.with_sign(x.a) / x.with_sign(x.divisor); }),
      plain("OpSRem", "%a %divisor",
            [](In x) { return x.with_sign(x.a) % x.with_sign(x.divisor); }),
      plain("OpSMod", "%a %divisor",
            [](In x) {
              const Wide divisor = x.with_sign(x.divisor);
              return (x.with_sign(x.a) % divisor + divisor) % divisor;
            }),
      without_sign("OpUDiv", [](In x) { return x.a / x.divisor; }),
      without_sign("OpUMod", [](In x) { return x.a % x.divisor; }),
      of("%@x = OpBitcast %U %a\n%@y = OpUDiv %U %@x %eight\n%@z = OpUMod %U %@x %eight\n"
         "%@r = OpISub %T %@y %@z",
         [](In x) { return x.a / 8 - x.a % 8; }),
      second_result("OpIAddCarry", [](In x) { return (UnsignedWide{x.a} + x.b) >> x.width; }),
      second_result("OpISubBorrow", [](In x) { return x.a < x.b; }),
      second_result("OpUMulExtended", [](In x) { return UnsignedWide{x.a} * x.b >> x.width; }),
      second_result("OpSMulExtended",
                    [](In x) { return Wide{x.with_sign(x.a)} * x.with_sign(x.b) >> x.width; }),
      of("%@x = OpIEqual %B %a %b\n%@r = OpSelect %T %@x %c %divisor",
         [](In x) { return x.a == x.b ? x.c : x.divisor; }),
      of("%@x = OpINotEqual %B %a %b\n%@r = OpSelect %T %@x %c %divisor",
         [](In x) { return x.a != x.b ? x.c : x.divisor; }),
      extended("SAbs %a", [](In x) { return x.with_sign(x.a) < 0 ? 0 - x.a : x.a; }),
      extended("SSign %a", [](In x) { return std::clamp<int64_t>(x.with_sign(x.a), -1, 1); }),
      extended("UMin %a %b", [](In x) { return std::min(x.a, x.b); }),
      extended("UMax %a %b", [](In x) { return std::max(x.a, x.b); }),
      extended("SMin %a %b", [](In x) { return std::min(x.with_sign(x.a), x.with_sign(x.b)); }),
      extended("SMax %a %b", [](In x) { return std::max(x.with_sign(x.a), x.with_sign(x.b)); }),
      extended("UClamp %a %four %most",
               [](In x) { return std::clamp<uint64_t>(x.a, 4, x.width - 3); }),
      extended("SClamp %a %four %most",
               [](In x) { return std::clamp<int64_t>(x.with_sign(x.a), 4, x.width - 3); }),
  };
  add_comparisons(cases, "LessThan", std::less());
  add_comparisons(cases, "LessThanEqual", std::less_equal());
  add_comparisons(cases, "GreaterThan", std::greater());
  add_comparisons(cases, "GreaterThanEqual", std::greater_equal());
  for (const uint32_t other : {8U, 16U, 32U, 64U}) {
    if (other != width) {
      add_conversions(cases, other);
    }
  }
  return cases;
}

Cases bit_field_cases() {
  return {
      plain("OpBitCount", "%a", [](In x) { return std::popcount(x.a); }),
      plain("OpBitReverse", "%a",
            [](In x) {
              uint64_t reversed = 0;
              for (uint32_t bit = 0; bit < x.width; ++bit) {
                reversed = reversed << 1 | (x.a >> bit & 1);
              }
              return reversed;
            }),
      plain("OpBitFieldUExtract", "%a %shift %count",
            [](In x) { return x.a >> x.shift & field_mask(x); }),
      plain("OpBitFieldSExtract", "%a %shift %count",
            [](In x) {
              const auto top = static_cast<int64_t>(x.a >> x.shift << ((64 - x.count) % 64));
              return x.count == 0 ? 0 : top >> (64 - x.count);
            }),
      plain("OpBitFieldInsert", "%a %b %shift %count",
            [](In x) {
              return (x.a & ~(field_mask(x) << x.shift)) | (x.b & field_mask(x)) << x.shift;
            }),
      extended("FindILsb %a", [](In x) { return x.a == 0 ? -1 : std::countr_zero(x.a); }),
  };
}

}  // namespace downshift::test
