#include <algorithm>

#include "passes/ir/builder/glsl_instruction.h"
#include "passes/types/floats/floats.h"
#include "passes/types/library/library.h"
#include "passes/types/representation.h"

namespace downshift::passes::types {
namespace {

// How the library does an operation.
struct Call {
  const char* function;
  bool swaps_operands = false;
  bool negates = false;
};

constexpr Call swapped(Call call) {
  call.swaps_operands = true;
  return call;
}

constexpr Call operator!(Call call) {
  call.negates = true;
  return call;
}

// All false if either operand is NaN.
constexpr Call equal{"f64_equal"};
constexpr Call less{"f64_less"};
constexpr Call less_or_equal{"f64_less_or_equal"};
constexpr Call less_or_greater{"f64_less_or_greater"};

constexpr auto instructions = std::to_array<std::pair<Op, Call>>({
    {Op::OpFAdd, {"f64_add"}},
    {Op::OpFSub, {"f64_subtract"}},
    {Op::OpFMul, {"f64_multiply"}},
    {Op::OpVectorTimesScalar, {"f64_multiply"}},
    {Op::OpFDiv, {"f64_divide"}},
    {Op::OpFNegate, {"f64_negate"}},
    {Op::OpIsNan, {"f64_is_nan"}},
    {Op::OpIsInf, {"f64_is_infinite"}},
    {Op::OpFOrdEqual, equal},
    {Op::OpFOrdNotEqual, less_or_greater},
    {Op::OpFOrdLessThan, less},
    {Op::OpFOrdLessThanEqual, less_or_equal},
    {Op::OpFOrdGreaterThan, swapped(less)},
    {Op::OpFOrdGreaterThanEqual, swapped(less_or_equal)},
    {Op::OpFUnordEqual, !less_or_greater},
    {Op::OpFUnordNotEqual, !equal},
    {Op::OpFUnordLessThan, !swapped(less_or_equal)},
    {Op::OpFUnordLessThanEqual, !swapped(less)},
    {Op::OpFUnordGreaterThan, !less_or_equal},
    {Op::OpFUnordGreaterThanEqual, !less},
});

constexpr auto functions = std::to_array<std::pair<GLSLstd450, Call>>({
    {GLSLstd450Fma, {"f64_fma"}},
    {GLSLstd450Sqrt, {"f64_sqrt"}},
    {GLSLstd450Ldexp, {"f64_ldexp"}},
    {GLSLstd450FAbs, {"f64_abs"}},
    {GLSLstd450FSign, {"f64_sign"}},
    {GLSLstd450FMin, {"f64_min"}},
    {GLSLstd450NMin, {"f64_min"}},
    {GLSLstd450FMax, {"f64_max"}},
    {GLSLstd450NMax, {"f64_max"}},
    {GLSLstd450Floor, {"f64_floor"}},
    {GLSLstd450Ceil, {"f64_ceil"}},
    {GLSLstd450Trunc, {"f64_trunc"}},
    {GLSLstd450Round, {"f64_round_even"}},
    {GLSLstd450RoundEven, {"f64_round_even"}},
});

template <typename Table, typename Key>
std::optional<Call> find_in(const Table& table, Key key) {
  const auto row = std::ranges::find(table, key, &Table::value_type::first);
  return row == table.end() ? std::nullopt : std::optional(row->second);
}

Value apply(const Call& call, Type result, Values operands) {
  return per_component(result, operands, [&](Values scalars) {
    std::vector<Value> arguments;
    for (const Value& scalar : scalars) {
      arguments.push_back(scalar.type().is_float() ? unwrap(scalar) : scalar);
    }
    if (call.swaps_operands) {
      std::ranges::reverse(arguments);
    }
    const Value value = call_library(call.function, arguments);
    if (result.is_bool()) {
      return call.negates ? !value : value;
    }
    return wrap(value, result.scalar());
  });
}

// ModfStruct and FrexpStruct.
Value take_apart(Builder& b, Type pair, Value x) {
  const Type second = pair.element(1);
  if (second.is_float()) {
    const Value fraction = apply({"f64_fraction"}, x.type(), {x});
    return b.construct(pair, {fraction, apply({"f64_trunc"}, x.type(), {x})});
  }
  const Value significand = apply({"f64_significand"}, x.type(), {x});
  return b.construct(pair, {significand, per_component(second, {x}, [&](Values scalar) {
                              return convert(call_library("f64_exponent", {unwrap(scalar[0])}),
                                             second.scalar());
                            })});
}

}  // namespace

Change lower_float64(Module& module, const Emulation& emulation) {
  return emulation.rewrite_uses_of(
      module, Feature::float64, [&](Builder& b, Instruction& instruction) -> std::optional<Value> {
        const std::optional<GLSLstd450> function = glsl_instruction(instruction);
        if (function == GLSLstd450ModfStruct || function == GLSLstd450FrexpStruct) {
          return take_apart(b, Type(module, instruction.type), b.value(instruction.id(2)));
        }
        const std::optional<Call> call =
            function ? find_in(functions, *function) : find_in(instructions, instruction.opcode);
        if (!call) {
          return std::nullopt;
        }
        return apply(*call, Type(module, instruction.type), arguments_of(b, instruction));
      });
}

}  // namespace downshift::passes::types
