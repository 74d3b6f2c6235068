#include <algorithm>
#include <cmath>

#include "tests/passes/subgroup/cases.h"

namespace downshift::test {
namespace {

using Combine = std::function<uint64_t(uint64_t, uint64_t)>;

struct Operator {
  std::string name;
  Combine combine;
  uint64_t identity;
  Operands operands;
};

std::vector<Operator> real_operators(Type type) {
  const auto on_reals = [=](double (*combine)(double, double)) -> Combine {
    return [=](uint64_t a, uint64_t b) {
      return type.from_real(combine(type.to_real(a), type.to_real(b)));
    };
  };
  return {
      {"Add", on_reals([](double a, double b) { return a + b; }), type.from_real(0), Operands::any},
      {"Mul", on_reals([](double a, double b) { return a * b; }), type.from_real(1),
       Operands::factors},
      // Like the subgroup operations, fmin and fmax prefer the operand that is a number.
      {"Min", on_reals(std::fmin), type.from_real(HUGE_VAL), Operands::with_nans},
      {"Max", on_reals(std::fmax), type.from_real(-HUGE_VAL), Operands::with_nans},
  };
}

std::vector<Operator> operators_of(Type type) {
  if (type.kind == Kind::floating) {
    return real_operators(type);
  }
  const uint64_t ones = type.all_ones();
  std::vector<Operator> operators = {{"And", std::bit_and<>(), ones, Operands::mostly_ones},
                                     {"Or", std::bit_or<>(), 0, Operands::mostly_zeros},
                                     {"Xor", std::bit_xor<>(), 0, Operands::any}};
  if (type.kind == Kind::boolean) {
    return operators;
  }
  // Flipping the sign bit maps signed order onto unsigned order.
  const uint64_t sign = type.kind == Kind::signed_integer ? ones ^ (ones >> 1) : 0;
  const auto less = [=](uint64_t a, uint64_t b) { return (a ^ sign) < (b ^ sign); };
  operators.insert(
      operators.end(),
      {{"Add", [=](uint64_t a, uint64_t b) { return (a + b) & ones; }, 0, Operands::any},
       {"Mul", [=](uint64_t a, uint64_t b) { return (a * b) & ones; }, 1, Operands::factors},
       {"Min", [=](uint64_t a, uint64_t b) { return std::min(a, b, less); }, ones ^ sign,
        Operands::any},
       {"Max", [=](uint64_t a, uint64_t b) { return std::max(a, b, less); }, sign, Operands::any}});
  return operators;
}

std::optional<Value> fold(const Operator& op, Type type, const Lane& lane, const LaneMask& span) {
  const std::vector<uint32_t> members = lanes_in(lane.active & span);
  Value total{};
  for (uint32_t component = 0; component < type.components; ++component) {
    total[component] = members.empty() ? op.identity : lane.x[members.front()][component];
    for (size_t member = 1; member < members.size(); ++member) {
      total[component] = op.combine(total[component], lane.x[members[member]][component]);
    }
    if (type.kind == Kind::floating && std::isnan(type.to_real(total[component]))) {
      return std::nullopt;  // The minimum of nothing but NaNs.
    }
  }
  return total;
}

}  // namespace

Cases arithmetic_cases(Type type, uint32_t cluster_size) {
  Cases cases;
  for (const Operator& op : operators_of(type)) {
    const auto add = [&](Feature feature, const std::string& form, const std::string& arguments,
                         const std::function<LaneMask(uint32_t)>& span) {
      cases.push_back({{feature},
                       ("subgroup" + form).append(op.name).append(arguments),
                       type,
                       type,
                       [=](const Lane& lane) { return fold(op, type, lane, span(lane.index)); },
                       op.operands});
    };
    add(Feature::subgroup_arithmetic, "", "(x)", [](uint32_t) { return ~LaneMask(); });
    add(Feature::subgroup_arithmetic, "Inclusive", "(x)",
        [](uint32_t lane) { return lanes_below(lane + 1); });
    add(Feature::subgroup_arithmetic, "Exclusive", "(x)", lanes_below);
    add(Feature::subgroup_clustered, "Clustered", "(x, " + std::to_string(cluster_size) + "u)",
        [=](uint32_t lane) { return cluster_of(lane, cluster_size); });
  }
  return cases;
}

}  // namespace downshift::test
